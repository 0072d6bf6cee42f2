#include "ui/canvas/kinks.h"

#include "engine/debugger/local_rule.h"

#include <algorithm>

namespace tapewalk::ui {
namespace {

bool isOnKink(const ComputeNode& node, ValueCache& values, const std::stop_token& stop) {
    const auto atHand = [&](NodeId input) {
        return values.walk().graph()[input].isLiteral() || values.find(input);
    };
    if (!node.op->kinks || !std::ranges::all_of(node.inputs, atHand))
        return false;
    const Tensor mask = kinkMask(values, node.id, stop);
    return mask && statisticsOf(mask).max > 0;
}

} // namespace

std::vector<NodeId> nodesOnKinks(ValueCache& values, const std::stop_token& stop) {
    const JointGraph& joint = values.walk().joint();
    std::vector<NodeId> found;
    for (const ComputeNode& node : joint.graph.nodes) {
        throwIfStopped(stop);
        if (joint.primal[node.id.index()] && isOnKink(node, values, stop))
            found.push_back(node.id);
    }
    return found;
}

} // namespace tapewalk::ui
