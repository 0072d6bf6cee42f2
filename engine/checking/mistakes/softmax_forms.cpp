#include "engine/checking/mistakes/softmax_forms.h"

namespace tapewalk::mistakes {
namespace {

Index countAlongAxes(const Examination& exam, const ComputeNode& node) {
    const Shape& shape = exam[node.inputs[0]].type.shape;
    Index count = 1;
    for (const Index axis : attribute<Axes>(node, "axes"))
        count *= shape[normalizeAxis(node.op->name, axis, std::ssize(shape))];
    return count;
}

/// If the node is sum(exp(x)) or sum(exp(x − top)), the softmax that it is the divisor of.
std::optional<SoftmaxForm> sumOfExponentials(const Examination& exam, NodeId id) {
    const ComputeNode& sum = exam[exam.base(id)];
    if (!isOp(sum, {"sum"}) || !isOp(exam[exam.base(sum.inputs[0])], {"exp"}))
        return {};
    NodeId logits = exam[exam.base(sum.inputs[0])].inputs[0];
    if (const ComputeNode& shifted = exam[logits];
        isOp(shifted, {"sub"}) &&
        isOp(exam[exam.base(shifted.inputs[1])], {"max", "maximum", "stop_gradient"}))
        logits = shifted.inputs[0];
    return SoftmaxForm{logits, countAlongAxes(exam, sum)};
}

} // namespace

std::optional<SoftmaxForm> softmaxAt(const Examination& exam, NodeId id) {
    const ComputeNode& node = exam[id];
    if (isOp(node, {"softmax", "log_softmax", "logsumexp"}))
        return SoftmaxForm{node.inputs[0], countAlongAxes(exam, node), node.op->name != "softmax"};
    if (isOp(node, {"cross_entropy"}))
        return SoftmaxForm{node.inputs[0], exam[node.inputs[0]].type.shape.back(), true};
    if (isOp(node, {"div"})) {
        const ComputeNode& divisor = exam[exam.base(node.inputs[1])];
        const bool ownSum =
            isOp(divisor, {"sum"}) && exam.base(divisor.inputs[0]) == exam.base(node.inputs[0]);
        return ownSum ? sumOfExponentials(exam, divisor.id) : std::nullopt;
    }
    if (!isOp(node, {"sub"}) || !isOp(exam[exam.base(node.inputs[1])], {"log"}))
        return {};
    auto form = sumOfExponentials(exam, exam[exam.base(node.inputs[1])].inputs[0]);
    if (form)
        form->logarithm = true;
    return form;
}

} // namespace tapewalk::mistakes
