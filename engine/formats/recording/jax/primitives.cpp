#include "engine/formats/recording/jax/primitives.h"

#include "engine/ops/ops.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk::recording::jax {

namespace {

void requireEntries(const char* key, Index found, Index count) {
    if (found != count)
        throw Error(fmt::format("{} has {} entries for {} axes", key, found, count));
}

} // namespace

Shape sizesOf(const OpCall& call, const char* key, Index count, Index least) {
    Shape sizes = call.integers(key);
    requireEntries(key, std::ssize(sizes), count);
    for (const Index size : sizes)
        checkedSize(key, size, least);
    return sizes;
}

Shape columnOf(const OpCall& call, const char* key, Index count, std::size_t column) {
    requireEntries(key, std::ssize(call.items(key)), count);
    Shape entries;
    for (const Argument& row : call.items(key)) {
        const std::vector<Index> numbers = OpCall::integersOf(row);
        if (column >= numbers.size())
            throw Error(fmt::format("an entry of {} is too short", key));
        entries.push_back(numbers[column]);
    }
    return entries;
}

PadWidths widthsOf(const OpCall& call, const char* key, Index count) {
    const Shape before = columnOf(call, key, count, 0), after = columnOf(call, key, count, 1);
    PadWidths widths(count);
    for (Index axis = 0; axis < count; ++axis)
        widths[axis] = {before[axis], after[axis]};
    return widths;
}

std::vector<Axes> axisLists(const Argument& argument, std::size_t count) {
    const auto* lists = std::get_if<std::vector<Argument>>(&argument.held);
    if (!lists || lists->size() != count)
        throw Error(fmt::format("its dimension numbers are not {} lists", count));
    std::vector<Axes> axes(count);
    std::ranges::transform(*lists, axes.begin(), OpCall::integersOf);
    return axes;
}

Axes otherAxes(const Axes& axes, Index rank) {
    if (distinctAxes(axes, rank) != axes)
        throw Error("an axis is negative");
    Axes others = allAxes(rank);
    std::erase_if(others, [&](Index axis) { return std::ranges::count(axes, axis) > 0; });
    return others;
}

Axes inverseOf(const Axes& order, Index rank) {
    if (!otherAxes(order, rank).empty())
        throw Error("an axis is left out");
    Axes inverse(rank);
    for (Index i = 0; i < rank; ++i)
        inverse[order[i]] = i;
    return inverse;
}

Value countAlong(GraphBuilder& builder, Index count, Index axis, Index rank, DType dtype) {
    Shape shape(rank, 1);
    shape[axis] = count;
    return ops::reshape(ops::arange(builder, 0, 1, count, dtype), shape);
}

Value withGaps(Value x, const Shape& gaps) {
    for (Index axis = 0; axis < x.rank(); ++axis) {
        Shape shape = x.shape();
        if (checkedSize("a gap", gaps[axis]) == 0 || shape[axis] < 2)
            continue;
        PadWidths widths(x.rank() + 1);
        widths[axis + 1].second = gaps[axis];
        const Value spaced = ops::pad(ops::expandDims(x, axis + 1), widths);
        shape[axis] *= gaps[axis] + 1;
        x = ops::sliceAxis(ops::reshape(spaced, shape), axis, {0, shape[axis] - gaps[axis]});
    }
    return x;
}

} // namespace tapewalk::recording::jax
