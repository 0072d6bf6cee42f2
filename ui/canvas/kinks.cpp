#include "ui/canvas/kinks.h"

#include "engine/execution/evaluate.h"

namespace tapewalk::ui {
namespace {

bool isOnKink(const ComputeNode& node, const ValueCache& values) {
    const Graph& graph = values.walk().graph();
    GraphBuilder builder(node.type.dtype);
    std::vector<Operand> operands;
    for (const NodeId input : node.inputs) {
        if (graph[input].isLiteral())
            operands.emplace_back(
                builder.literal(graph[input].attributes.real, graph[input].type.dtype));
        else if (const Tensor value = values.find(input))
            operands.emplace_back(builder.constant(value));
        else
            return false;
    }
    const Value mask = node.op->kinks(Call(node.op->apply(operands, node.attributes)));
    return mask && statisticsOf(EagerEvaluator()(mask)).max > 0;
}

} // namespace

std::vector<NodeId> nodesOnKinks(ValueCache& values, const std::stop_token& stop) {
    const JointGraph& joint = values.walk().joint();
    std::vector<NodeId> found;
    for (const ComputeNode& node : joint.graph.nodes) {
        throwIfStopped(stop);
        const std::size_t index = node.id.index();
        if (node.op->kinks && joint.primal[index] && joint.active[index] && isOnKink(node, values))
            found.push_back(node.id);
    }
    return found;
}

} // namespace tapewalk::ui
