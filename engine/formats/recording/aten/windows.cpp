// ATen's convolutions and pooling.

#include "engine/formats/lowerings/windows.h"
#include "engine/formats/lowerings/shapes.h"
#include "engine/formats/recording/op_table.h"
#include "engine/ops/ops.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk::recording::aten {

namespace {

/// PyTorch lets one entry stand for all axes.
Shape forEachAxis(const OpCall& call, int position, std::size_t count, Index least) {
    Shape entries = call.integers(position);
    if (entries.size() == 1)
        entries.resize(count, entries[0]);
    if (entries.size() != count)
        throw Error(fmt::format("an argument has {} entries for {} axes", entries.size(), count));
    for (const Index entry : entries)
        checkedSize("a window's size, stride or padding", entry, least);
    return entries;
}

Results convolution(const OpCall& call) {
    const Value x = call.withAxes(0, 3);
    const Value weights = call[1];
    const Value bias = call.optional(2);
    const Shape made = call.result().shape;
    if (weights.rank() != x.rank() || std::ssize(made) != x.rank() || x.rank() > 5)
        throw Error("its kernel does not fit its input");
    const auto count = static_cast<std::size_t>(x.rank() - 2);
    const Shape padding = forEachAxis(call, 4, count, 0);
    const ops::Window window{spatialShape(weights), forEachAxis(call, 3, count, 1),
                             forEachAxis(call, 5, count, 1), padding, padding};
    const Index groups = checkedSize("groups", call.integer(8), 1);
    if (!call.flag(6))
        return {ops::conv(x, weights, bias, window, groups)};
    return {
        transposedConvolution(x, weights, bias, window, groups, {made.begin() + 2, made.end()})};
}

/// The operand as [N, C, …], since PyTorch lets it go without a batch.
Value batchedOperand(const OpCall& call, Index count) {
    const Value x = call.withAxes(0, count + 1);
    if (x.rank() > count + 2)
        throw Error(fmt::format("{} has too many axes", toString(x.shape())));
    return x.rank() == count + 1 ? ops::expandDims(x, 0) : x;
}

ops::Window poolingWindow(const OpCall& call, std::size_t count) {
    const Shape size = forEachAxis(call, 1, count, 1), padding = forEachAxis(call, 3, count, 0);
    return {size, call.integers(2).empty() ? size : forEachAxis(call, 2, count, 1), Shape(count, 1),
            padding, padding};
}

template <Index count>
Results maxPool(const OpCall& call) {
    const Value x = batchedOperand(call, count);
    ops::Window window = poolingWindow(call, count);
    window.dilation = forEachAxis(call, 4, count, 1);
    if (call.flag(5))
        window = withOverhang(window, overhangOf(x, window));
    const Value pooled = ops::maxPool(x, window);
    Results results{ops::reshape(pooled, call.result().shape)};
    if (call.wants(1)) {
        // The rule for tangents picks whatever lies at each window's winner.
        const Shape plane = spatialShape(x);
        checkTableSize(elementCount(plane));
        const Value positions =
            ops::arange(call.builder(), 0, 1, elementCount(plane), pooled.dtype());
        const Value picked = pooled.node().op->jvp(
            Call(pooled), 0, ops::broadcastTo(ops::reshape(positions, plane), x.shape()));
        results.push_back(ops::reshape(picked, call.result().shape));
    }
    return results;
}

template <Index count>
Results avgPool(const OpCall& call) {
    const Value x = batchedOperand(call, count);
    const ops::Window window = poolingWindow(call, count);
    const Shape overhang = call.flag(4) ? overhangOf(x, window) : Shape(count);
    const Value pooled = call.has(6) ? ops::avgPool(x, withOverhang(window, overhang)) *
                                           (double(elementCount(window.size)) / call.number(6))
                                     : averagePool(x, window, overhang, call.flag(5));
    return {ops::reshape(pooled, call.result().shape)};
}

/// The elements [begin, end) that one of `to` adaptive windows covers, of `from` in all.
std::pair<Index, Index> adaptiveWindow(Index window, Index from, Index to) {
    return {window * from / to, ((window + 1) * from + to - 1) / to};
}

/// Each window is listed by its positions. One that is shorter than others repeats its last.
template <Index count>
Results adaptiveMaxPool(const OpCall& call) {
    const Value x = batchedOperand(call, count);
    const Shape from = spatialShape(x), to = forEachAxis(call, 1, count, 0);
    Shape widest(count);
    for (Index axis = 0; axis < count; ++axis)
        widest[axis] =
            (checkedSize("a size", from[axis], 1) - 1) / std::max<Index>(to[axis], 1) + 2;
    const Shape table = joined(to, widest);
    checkShape(table);
    checkTableSize(elementCount(table));
    std::vector<Index> positions(elementCount(table));
    for (Index i = 0; i < std::ssize(positions); ++i) {
        const std::vector<Index> at = coordinatesOf(i, table);
        for (Index axis = 0; axis < count; ++axis) {
            const auto [begin, end] = adaptiveWindow(at[axis], from[axis], to[axis]);
            positions[i] = positions[i] * from[axis] + std::min(begin + at[count + axis], end - 1);
        }
    }
    const Value windows = ops::reshape(integerConstant(call.builder(), positions),
                                       {elementCount(to), elementCount(widest)});
    const Value planes = ops::reshape(x, {x.shape()[0], x.shape()[1], elementCount(from)});
    const Value candidates = ops::take(planes, windows, 2);
    const Value best = ops::argmax(candidates, {Axes{-1}, true});
    const Value winners = gatherElements(ops::broadcastTo(windows, candidates.shape()), best, 3);
    const Shape shape = call.result().shape;
    return {ops::reshape(gatherElements(candidates, best, 3), shape), ops::reshape(winners, shape)};
}

/// Averaging along one axis is a product with a matrix, whose columns are the windows.
template <Index count>
Results adaptiveAvgPool(const OpCall& call) {
    Value x = call.withAxes(0, count);
    const Shape made = call.result().shape;
    if (std::ssize(made) != x.rank())
        throw Error("its result does not fit its operand");
    for (Index axis = x.rank() - count; axis < x.rank(); ++axis) {
        const Index from = checkedSize("a size", x.shape()[axis], 1);
        const Index to = checkedSize("a size", made[axis]);
        if (from == to)
            continue;
        checkTableSize(from * to);
        Tensor shares = Tensor::full({x.dtype(), {from, to}}, 0);
        for (Index window = 0; window < to; ++window) {
            const auto [begin, end] = adaptiveWindow(window, from, to);
            for (Index i = begin; i < end; ++i)
                shares.set(i * to + window, 1 / static_cast<double>(end - begin));
        }
        const Value rows = ops::moveAxis(x, axis, -1);
        x = ops::moveAxis(ops::matmul(rows, call.builder().constant(shares)), -1, axis);
    }
    return {x};
}

} // namespace

std::span<const OpRow> windowOps() {
    static constexpr OpRow table[] = {
        {"_adaptive_avg_pool2d", adaptiveAvgPool<2>},
        {"_adaptive_avg_pool3d", adaptiveAvgPool<3>},
        {"adaptive_max_pool2d", adaptiveMaxPool<2>},
        {"adaptive_max_pool3d", adaptiveMaxPool<3>},
        {"avg_pool2d", avgPool<2>},
        {"avg_pool3d", avgPool<3>},
        {"convolution", convolution},
        {"max_pool2d_with_indices", maxPool<2>},
        {"max_pool3d_with_indices", maxPool<3>},
    };
    return table;
}

} // namespace tapewalk::recording::aten
