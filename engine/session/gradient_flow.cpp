#include "engine/session/gradient_flow.h"

#include <algorithm>
#include <cmath>

namespace tapewalk {
namespace {

GradientFlow::Course courseBetween(double from, double to) {
    using enum GradientFlow::Course;
    constexpr double alarmingFactor = 1e4;
    if (!std::isfinite(to))
        return NotFinite;
    if (to < from / alarmingFactor)
        return Vanishes;
    return to > from * alarmingFactor ? Explodes : Steady;
}

} // namespace

GradientFlow measureFlow(const Snapshot& snapshot) {
    const JointGraph& joint = snapshot.walk().joint();
    GradientFlow flow{.depths = std::vector<std::uint32_t>(joint.graph.size())};
    for (const ComputeNode& node : joint.graph.nodes) {
        const std::size_t at = node.id.index();
        if (!joint.primal[at])
            continue;
        std::uint32_t& depth = flow.depths[at];
        for (const NodeId input : node.inputs)
            depth = std::max(depth, flow.depths[input.index()] + 1);
        // Inputs enter at every depth, so they would say nothing of the flow.
        const std::optional<Statistics> statistics =
            node.isLeaf() ? std::nullopt : snapshot.finalDerivative(node.id);
        if (!statistics)
            continue;
        flow.largest.resize(std::max<std::size_t>(flow.largest.size(), depth + 1));
        const double norm = statistics->finite() ? statistics->norm : HUGE_VAL;
        if (GradientFlow::Largest& largest = flow.largest[depth];
            !largest.node || norm > largest.norm)
            largest = {node.id, norm};
    }
    const auto first = std::ranges::find_if(
        flow.largest, [](const GradientFlow::Largest& each) { return bool(each.node); });
    if (first == flow.largest.end())
        return flow;
    flow.from = first->norm;
    flow.to = flow.largest.back().norm;
    if (joint.mode == Mode::Reverse)
        std::swap(flow.from, flow.to);
    flow.course = courseBetween(flow.from, flow.to);
    return flow;
}

} // namespace tapewalk
