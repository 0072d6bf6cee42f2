#include "engine/session/counterparts.h"

#include <algorithm>

namespace tapewalk {
namespace {

std::vector<std::uint32_t> stepsOfKind(const Timeline& timeline, NodeId node, Event::Kind kind) {
    std::vector<std::uint32_t> steps;
    if (node)
        for (const std::uint32_t step : timeline.stepsOf(node))
            if (timeline.events()[step].kind == kind)
                steps.push_back(step);
    return steps;
}

} // namespace

NodeId counterpart(const Walk& from, NodeId node, const Walk& to) {
    if (!node || from.problem() == to.problem())
        return node;
    if (!from.joint().primal[node.index()])
        return {};
    const std::string path = from.names().path(node);
    // After most edits a node keeps its number, which saves indexing every path.
    if (node.index() < to.graph().size() && to.joint().primal[node.index()] &&
        to.names().path(node) == path)
        return node;
    return to.names().find(path);
}

std::size_t counterpart(const Walk& from, std::size_t step, const Walk& to) {
    const Timeline& before = from.timeline();
    const Timeline& after = to.timeline();
    if (step == 0 || step == before.lastStep())
        return step == 0 ? 0 : after.lastStep();
    const Event& event = before.events()[step];
    const auto others = stepsOfKind(after, counterpart(from, event.node, to), event.kind);
    if (!others.empty()) {
        const auto own = stepsOfKind(before, event.node, event.kind);
        const std::size_t occurrence = std::ranges::find(own, step) - own.begin();
        return others[std::min(occurrence, others.size() - 1)];
    }
    if (event.kind == Event::Kind::Recompute && event.step >= 0) {
        const NodeId served = counterpart(from, from.joint().steps[event.step].source, to);
        if (const auto steps = stepsOfKind(after, served, Event::Kind::Backward); !steps.empty())
            return steps.front();
    }
    return std::min(step, after.lastStep());
}

} // namespace tapewalk
