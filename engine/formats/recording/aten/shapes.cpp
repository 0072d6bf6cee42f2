// ATen's ops that make tensors, view them and join them.

#include "engine/formats/lowerings/shapes.h"
#include "engine/formats/recording/op_table.h"
#include "engine/formats/recording/parts.h"
#include "engine/ops/ops.h"

#include <algorithm>

namespace tapewalk::recording::aten {

namespace {

Results same(const OpCall& call) {
    return {call[0]};
}

Results reshapeToResult(const OpCall& call) {
    return {ops::reshape(call[0], call.result().shape)};
}

template <int source>
Results broadcastToResult(const OpCall& call) {
    const Shape shape = call.result().shape;
    const Value x = call.promoted(source);
    // An assignment may have leading axes of one element to spare.
    const bool spare = x.rank() > std::ssize(shape);
    return {ops::broadcastTo(
        spare ? ops::reshape(x, {x.shape().end() - std::ssize(shape), x.shape().end()}) : x,
        shape)};
}

Results filledWith(const OpCall& call, double number) {
    const TensorType type = call.result();
    return {type.shape.empty() && isFloat(type.dtype) ? call.builder().literal(number, type.dtype)
                                                      : ops::full(call.builder(), type, number)};
}

Results transposeTwo(const OpCall& call) {
    const Value x = call[0];
    return {x.rank() == 0 ? x : ops::swapAxes(x, call.axis(1, x.rank()), call.axis(2, x.rank()))};
}

Results slice(const OpCall& call) {
    const Value x = call.withAxes(0, 1);
    const Index axis = call.axis(1, x.rank()), size = x.shape()[axis];
    return {ops::sliceAxis(x, axis,
                           ops::Range::fromSlice(call.integer(2, 0), call.integer(3, size),
                                                 call.integer(4, 1), size))};
}

Results select(const OpCall& call) {
    const Value x = call.withAxes(0, 1);
    const Index axis = call.axis(1, x.rank());
    return {ops::sliceAxis(x, axis, ops::Range::fromIndex(call.integer(2), x.shape()[axis]))};
}

Results split(const OpCall& call) {
    return splitToResults(call, 2);
}

Results unbind(const OpCall& call) {
    return unstackToResults(call, 1);
}

template <Value (*join)(std::span<const Value>, Index)>
Results joinParts(const OpCall& call) {
    const TensorType type = call.result();
    if (type.size() == 0)
        return filledWith(call, 0);
    Results parts;
    // PyTorch lets an empty vector join a tensor of any shape.
    for (const Value part : call.values(0))
        if (part && part.size() > 0)
            parts.push_back(ops::cast(part, type.dtype));
    if (parts.empty())
        throw Error("it has nothing to join");
    return {join(parts, call.axis(1, type.rank()))};
}

Results flip(const OpCall& call) {
    return {call[0].rank() == 0 ? call[0] : flipped(call[0], call.integers(1))};
}

Results roll(const OpCall& call) {
    const std::vector<Index> shifts = call.integers(1);
    const bool flat = call.integers(2).empty();
    const Axes axes = flat ? Axes{0} : call.integers(2);
    if (shifts.size() != axes.size())
        throw Error("it needs a shift for each axis");
    Value x = flat ? ops::reshape(call[0], {call[0].size()}) : call[0];
    for (std::size_t i = 0; i < axes.size() && x.size() > 1; ++i) {
        const Index axis = normalizeAxis("roll", axes[i], x.rank()), size = x.shape()[axis];
        if (const Index moved = (shifts[i] % size + size) % size; moved > 0)
            x = ops::concat(Results{ops::sliceAxis(x, axis, {size - moved, moved}),
                                    ops::sliceAxis(x, axis, {0, size - moved})},
                            axis);
    }
    return {ops::reshape(x, call.result().shape)};
}

Results repeat(const OpCall& call) {
    const Shape repeats = call.integers(1);
    checkShape(repeats);
    const Value x = call[0];
    const Shape added(std::max<Index>(std::ssize(repeats) - x.rank(), 0), 1);
    return {tile(ops::reshape(x, joined(added, x.shape())), repeats)};
}

/// PyTorch lists the widths from the last axis to the first.
PadWidths widthsOf(const OpCall& call, Index rank) {
    const std::vector<Index> pads = call.integers(1);
    if (pads.size() % 2 != 0 || std::ssize(pads) > 2 * rank)
        throw Error("its pads do not fit its operand");
    PadWidths widths(rank);
    for (Index i = 0; 2 * i < std::ssize(pads); ++i)
        widths[rank - 1 - i] = {pads[2 * i], pads[2 * i + 1]};
    return widths;
}

Results padInMode(const OpCall& call, const std::string& mode) {
    const Value x = call[0];
    return {padFromWithin(x, widthsOf(call, x.rank()), mode)};
}

/// The elements at offset + Σ index · stride along `axis`, which gives way to axes of `sizes`.
Value stridedAlong(Value x, Index axis, const Shape& sizes, const Strides& strides, Index offset) {
    if (sizes.size() != strides.size())
        throw Error("it needs a stride for each size");
    checkShape(sizes);
    checkTableSize(elementCount(sizes));
    std::vector<Index> positions{offset};
    for (std::size_t i = 0; i < sizes.size() && elementCount(sizes) > 0; ++i) {
        const Index stride = checkedSize("a stride", strides[i]);
        for (const Index start : std::exchange(positions, {}))
            for (Index step = 0; step < sizes[i]; ++step)
                positions.push_back(start + step * stride);
    }
    positions.resize(elementCount(sizes));
    return ops::take(x, ops::reshape(integerConstant(x.builder(), positions), sizes), axis);
}

/// The recorder gives the strides and the offset in the operand's own row-major positions.
Results asStrided(const OpCall& call) {
    const Value flat = ops::reshape(call[0], {call[0].size()});
    return {stridedAlong(flat, 0, call.integers(1), call.integers(2), call.integer(3, 0))};
}

Results unfold(const OpCall& call) {
    const Value x = call[0];
    const Shape shape = call.result().shape;
    if (x.rank() == 0 || std::ssize(shape) != x.rank() + 1)
        return {ops::broadcastTo(x, shape)};
    const Index axis = call.axis(1, x.rank());
    const Value windows =
        stridedAlong(x, axis, {shape[axis], shape.back()}, {call.integer(3), 1}, 0);
    return {ops::moveAxis(windows, axis + 1, -1)};
}

Results diagonal(const OpCall& call) {
    Value x = call.withAxes(0, 2);
    const Axes pair = distinctAxes({call.integer(2), call.integer(3)}, x.rank());
    Axes order = allAxes(x.rank());
    std::erase_if(order, [&](Index axis) { return axis == pair[0] || axis == pair[1]; });
    const Index rows = x.shape()[pair[0]], columns = x.shape()[pair[1]];
    const Index offset = std::clamp(call.integer(1), -rows, columns);
    const Index count =
        offset >= 0 ? std::min(rows, columns - offset) : std::min(rows + offset, columns);
    x = ops::reshape(ops::transpose(x, joined(order, pair)),
                     joined(permuted(x.shape(), order), {rows * columns}));
    const Index start = count == 0 ? 0 : offset >= 0 ? offset : -offset * columns;
    return {ops::sliceAxis(x, x.rank() - 1, {start, count, columns + 1})};
}

} // namespace

std::span<const OpRow> shapeOps() {
    using Call = const OpCall&;
    static constexpr OpRow table[] = {
        {"alias clone _to_copy lift_fresh_copy", same},
        {"as_strided", asStrided},
        {"cat", joinParts<ops::concat>},
        {"constant_pad_nd",
         [](Call call) {
             const Value x = call[0];
             return Results{padWith(x, widthsOf(call, x.rank()), call.number(2, 0))};
         }},
        {"copy fill.Tensor", broadcastToResult<1>},
        {"diagonal", diagonal},
        {"expand", broadcastToResult<0>},
        {"flip", flip},
        {"full fill.Scalar", [](Call call) { return filledWith(call, call.number(1)); }},
        {"permute", [](Call call) { return Results{ops::transpose(call[0], call.integers(1))}; }},
        {"reflection_pad1d reflection_pad2d reflection_pad3d",
         [](Call call) { return padInMode(call, "reflect"); }},
        {"repeat", repeat},
        {"replication_pad1d replication_pad2d replication_pad3d",
         [](Call call) { return padInMode(call, "edge"); }},
        {"roll", roll},
        {"select.int", select},
        {"slice.Tensor", slice},
        {"split.Tensor split_with_sizes unsafe_split.Tensor unsafe_split_with_sizes", split},
        {"stack", joinParts<ops::stack>},
        {"t", [](Call call) { return Results{ops::transpose(call[0])}; }},
        {"transpose.int", transposeTwo},
        {"tril", [](Call call) { return Results{triangle(call[0], call.integer(1), false)}; }},
        {"triu", [](Call call) { return Results{triangle(call[0], call.integer(1), true)}; }},
        {"unbind.int", unbind},
        {"unfold", unfold},
        {"view _unsafe_view _reshape_alias squeeze squeeze.dim squeeze.dims unsqueeze",
         reshapeToResult},
        {"zero", [](Call call) { return filledWith(call, 0); }},
    };
    return table;
}

} // namespace tapewalk::recording::aten
