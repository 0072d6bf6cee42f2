// Operators that make, measure and rearrange tensors without picking among their elements.

#include "engine/formats/lowerings/shapes.h"
#include "engine/formats/onnx/operators.h"
#include "engine/ops/ops.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tapewalk::onnx {

namespace {

Shape shapeOperand(const OperatorCall& call, std::size_t operand) {
    Shape shape = call.integers(operand);
    checkShape(shape);
    return shape;
}

Results lowerShape(const OperatorCall& call) {
    const Shape& shape = call.type(0).shape;
    const Index rank = std::ssize(shape);
    const auto range = ops::Range::fromSlice(call.attribute<Index>("start", 0),
                                             call.attribute<Index>("end", rank), 1, rank);
    return {integerConstant(call.builder(),
                            std::span(shape).subspan(range.count ? range.start : 0, range.count))};
}

Results lowerSize(const OperatorCall& call) {
    return {call.builder().literal(static_cast<double>(call.type(0).size()), DType::I64)};
}

Results lowerConstantOfShape(const OperatorCall& call) {
    const Tensor fill = call.attribute("value", Tensor::scalar(0, DType::F32));
    if (fill.size() != 1)
        throw Error("its value must be one number");
    const Value scalar =
        call.builder().constant(fill.reshaped({}).cast(dtypeIn(call.builder(), fill.dtype())));
    return {ops::broadcastTo(scalar, shapeOperand(call, 0))};
}

Results lowerRange(const OperatorCall& call) {
    const double start = call.number(0);
    const double step = call.number(2);
    double span = (call.number(1) - start) / step;
    // The count is that of the operands' own precision: 0.3f / 0.1f is 3, not a little more.
    if (call.type(0).dtype == DType::F32)
        span = static_cast<float>(span);
    if (!(span < 1e15))
        throw Error("its range has no end");
    const auto count = static_cast<Index>(std::max(std::ceil(span), 0.0));
    return {ops::arange(call.builder(), start, step, count, call.type(0).dtype)};
}

Results lowerReshape(const OperatorCall& call) {
    const Value x = call[0];
    Shape shape = call.integers(1);
    if (!call.flag("allowzero"))
        for (std::size_t axis = 0; axis < std::min(shape.size(), x.shape().size()); ++axis)
            if (shape[axis] == 0)
                shape[axis] = x.shape()[axis];
    return {ops::reshape(x, shape)};
}

Results lowerFlatten(const OperatorCall& call) {
    const Value x = call[0];
    const Index axis =
        call.attribute<Index>("axis", 1) == x.rank() ? x.rank() : call.axis(1, x.rank());
    const auto cut = x.shape().begin() + axis;
    return {ops::reshape(
        x, {elementCount({x.shape().begin(), cut}), elementCount({cut, x.shape().end()})})};
}

Results lowerSqueeze(const OperatorCall& call) {
    const Value x = call[0];
    const Axes axes = distinctAxes(call.list("axes", 1).value_or(Axes()), x.rank());
    Shape shape;
    for (Index axis = 0; axis < x.rank(); ++axis) {
        const Index size = x.shape()[axis];
        if (axes.empty() ? size != 1 : std::ranges::count(axes, axis) == 0)
            shape.push_back(size);
        else if (size != 1)
            throw Error(fmt::format("cannot squeeze axis {} of {}", axis, toString(x.shape())));
    }
    return {ops::reshape(x, shape)};
}

Results lowerUnsqueeze(const OperatorCall& call) {
    const Value x = call[0];
    Axes axes = call.hasAttribute("axes") ? call.attribute<Axes>("axes") : call.integers(1);
    axes = distinctAxes(axes, x.rank() + std::ssize(axes));
    std::ranges::sort(axes);
    Shape shape = x.shape();
    for (const Index axis : axes)
        shape.insert(shape.begin() + axis, 1);
    return {ops::reshape(x, shape)};
}

Results lowerTranspose(const OperatorCall& call) {
    return {call.hasAttribute("perm") ? ops::transpose(call[0], call.attribute<Axes>("perm"))
                                      : ops::transpose(call[0])};
}

Results lowerExpand(const OperatorCall& call) {
    const Value x = call[0];
    const Shape wanted = shapeOperand(call, 1);
    // Both sides broadcast. If they clash, broadcastTo says so.
    return {ops::broadcastTo(x, broadcastShapes(x.shape(), wanted).value_or(wanted))};
}

Results lowerTile(const OperatorCall& call) {
    const Value x = call[0];
    const Shape repeats = shapeOperand(call, 1);
    return {tile(x, repeats)};
}

Results lowerConcat(const OperatorCall& call) {
    return {ops::concat(call.operands(), call.attribute<Index>("axis"))};
}

Results lowerDepthToSpace(const OperatorCall& call) {
    const Value x = call.withAxes(0, 4);
    const Index block = checkedSize("blocksize", call.attribute<Index>("blocksize"), 1);
    const Shape& from = x.shape();
    const Index depth = from[1] / (block * block);
    const Value moved =
        call.attribute<std::string>("mode", "DCR") == "CRD"
            ? ops::transpose(ops::reshape(x, {from[0], depth, block, block, from[2], from[3]}),
                             {0, 1, 4, 2, 5, 3})
            : ops::transpose(ops::reshape(x, {from[0], block, block, depth, from[2], from[3]}),
                             {0, 3, 4, 1, 5, 2});
    return {ops::reshape(moved, {from[0], depth, from[2] * block, from[3] * block})};
}

} // namespace

std::span<const Operator> shapeOperators() {
    static constexpr Operator table[] = {
        {"Concat", lowerConcat, "axis"},
        {"ConstantOfShape", lowerConstantOfShape, "value", operandsFrom(0)},
        {"DepthToSpace", lowerDepthToSpace, "blocksize mode"},
        {"Expand", lowerExpand, "", operandsFrom(1)},
        {"Flatten", lowerFlatten, "axis"},
        {"Range", lowerRange, "", operandsFrom(0)},
        {"Reshape", lowerReshape, "allowzero", operandsFrom(1)},
        {.type = "Shape", .lower = lowerShape, .attributes = "start end", .typeOnly = 1},
        {.type = "Size", .lower = lowerSize, .typeOnly = 1},
        {"Squeeze", lowerSqueeze, "axes", operandsFrom(1)},
        {.type = "Tile", .lower = lowerTile, .shaping = operandsFrom(1), .since = 6},
        {"Transpose", lowerTranspose, "perm"},
        {"Unsqueeze", lowerUnsqueeze, "axes", operandsFrom(1)},
    };
    return table;
}

} // namespace tapewalk::onnx
