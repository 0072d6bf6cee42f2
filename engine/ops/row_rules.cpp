#include "engine/ops/row_rules.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tapewalk::ops {

Attributes alongAxes(std::string_view function, Index rank, const Over& over, double real) {
    Axes axes = over.axes.value_or(allAxes(rank));
    for (Index& axis : axes)
        axis = normalizeAxis(function, axis, rank) - rank;
    std::ranges::sort(axes);
    if (const auto twice = std::ranges::adjacent_find(axes); twice != axes.end())
        throw Error(fmt::format("{}: axis {} is named twice", function, *twice + rank));
    return {joined({over.keepdims}, axes), real};
}

Axes axesOf(const Attributes& attributes) {
    return {attributes.ints.begin() + 1, attributes.ints.end()};
}

Over sameAxes(const Call& call) {
    return {axesOf(call.attributes()), call.attributes().ints[0] != 0};
}

Over sameAxesKept(const Call& call) {
    return {axesOf(call.attributes()), true};
}

Index rowLength(const Shape& shape, const Attributes& attributes) {
    Index length = 1;
    for (const Index axis : axesOf(attributes))
        length *= shape.end()[axis];
    return length;
}

Value unreduced(const Call& call, Value reduced) {
    const auto [axes, keepdims] = sameAxes(call);
    // Broadcasting puts leading axes back by itself.
    if (keepdims || axes->empty() || axes->back() == -reduced.rank() - 1)
        return reduced;
    Shape shape = reduced.shape();
    for (auto i = axes->size(); i-- > 0;)
        shape.insert(shape.end() + (*axes)[i] + 1, 1);
    return reshape(reduced, std::move(shape));
}

TensorType reducedType(const Signature& signature) {
    TensorType type = broadcastOperands(signature);
    for (const Index axis : axesOf(signature.attributes)) {
        if (signature.attributes.ints[0] != 0)
            type.shape.end()[axis] = 1;
        else
            type.shape.erase(type.shape.end() + axis);
    }
    return type;
}

std::string describeAxes(const ComputeNode& node) {
    const Axes axes = axesOf(node.attributes);
    if (node.type.shape.empty() || axes.empty())
        return "";
    return fmt::format("{} {}", axes.size() == 1 ? "axis" : "axes", fmt::join(axes, ", "));
}

Rows::Rows(const KernelRequest& request, std::size_t operands) {
    Shape shape;
    for (const auto& operand : request.operands)
        shape = *broadcastShapes(shape, operand.type.shape);
    const auto rank = std::ssize(shape);
    const Axes along = axesOf(request.attributes);
    Axes order = allAxes(rank);
    const auto rest = std::ranges::stable_partition(
        order, [&](Index axis) { return !std::ranges::binary_search(along, axis - rank); });
    const Shape arranged = permuted(shape, order);
    count = elementCount({arranged.begin(), arranged.end() - std::ssize(rest)});
    length = rowLength(shape, request.attributes);
    for (const auto& [type, strides, literal] : request.operands.first(operands))
        m_operands.emplace_back(type.dtype, arranged,
                                permuted(broadcastStrides(type.shape, strides, shape), order));
    m_result = {request.result.dtype, arranged, permuted(denseStrides(shape), order)};
}

Kernel Rows::reducing(Kernel inner) const {
    return withGathered(m_operands, std::move(inner));
}

Kernel Rows::mapping(Kernel inner) const {
    if (m_result.dense())
        return reducing(std::move(inner));
    return reducing(makeKernel(
        [result = m_result, inner = std::move(inner)](const Buffers& io) {
            inner({io.workspace, io.operands, nullptr});
            result.scatter(io.workspace, io.result);
        },
        alignedSize(m_result.bytes())));
}

} // namespace tapewalk::ops
