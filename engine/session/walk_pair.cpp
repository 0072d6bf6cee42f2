#include "engine/session/walk_pair.h"

#include "engine/session/counterparts.h"

#include <algorithm>

namespace tapewalk {
namespace {

std::vector<RunningCost> runningCosts(const Walk& walk) {
    const Timeline& timeline = walk.timeline();
    std::vector<bool> ran(walk.workload().tasks.size());
    std::vector<RunningCost> costs;
    costs.reserve(timeline.events().size());
    RunningCost cost;
    for (const Event& event : timeline.events()) {
        for (auto action = event.begin; action < event.end; ++action) {
            const auto [kind, id] = walk.plan().schedule[action];
            const Task& task = walk.workload()[id];
            if (kind != Action::Kind::Run || task.view)
                continue;
            (ran[id.index()]                          ? cost.recomputes
             : walk.joint().primal[task.node.index()] ? cost.values
                                                      : cost.derivatives) += task.flops;
            ran[id.index()] = true;
        }
        const Memory& memory = timeline.memory()[costs.size()];
        cost.bytes = memory.total();
        cost.peakBytes = std::max(cost.peakBytes, memory.peak);
        costs.push_back(cost);
    }
    return costs;
}

/// The step of `second` that does just what a step of `first` does, if there is one.
std::optional<std::size_t> twinStep(const Walk& first, std::size_t step, const Walk& second) {
    const Event& event = first.timeline().events()[step];
    if (event.kind == Event::Kind::Recompute)
        return std::nullopt;
    const std::size_t twin = counterpart(first, step, second);
    const Event& other = second.timeline().events()[twin];
    if (other.kind != event.kind || other.node != counterpart(first, event.node, second))
        return std::nullopt;
    return twin;
}

/// Between two pairs of twins, the second walk's steps are spread evenly over the first's.
std::vector<std::size_t> alignedSteps(const Walk& first, const Walk& second) {
    const std::size_t last = first.timeline().lastStep();

    std::vector<std::size_t> steps(last + 1);
    std::size_t anchor = 0;
    for (std::size_t step = 1; step <= last; ++step) {
        const std::optional<std::size_t> twin =
            step == last ? second.timeline().lastStep() : twinStep(first, step, second);
        if (!twin || *twin < steps[anchor])
            continue;
        for (std::size_t each = anchor + 1; each <= step; ++each)
            steps[each] =
                steps[anchor] + (*twin - steps[anchor]) * (each - anchor) / (step - anchor);
        anchor = step;
    }
    return steps;
}

} // namespace

WalkPair::WalkPair(std::shared_ptr<const Walk> first, std::shared_ptr<const Walk> second)
    : m_walks{std::move(first), std::move(second)},
      m_costs{runningCosts(*m_walks[0]), runningCosts(*m_walks[1])},
      m_steps(alignedSteps(*m_walks[0], *m_walks[1])) {
    const Graph& graph = m_walks[0]->graph();
    for (const Input& input : graph.inputs)
        if (const TensorType& type = graph[input.node].type; isFloat(type.dtype))
            m_inputNumbers += type.size();
}

std::optional<RunningCost> WalkPair::costAt(const Snapshot& snapshot) const {
    if (!snapshot.plan())
        return std::nullopt;
    return m_costs[snapshot.isOf(*m_walks[0]) ? 0 : 1][snapshot.cursor().step];
}

std::shared_ptr<const Walk> comparedWalk(const Walk& walk, Source source, PlanRequest request,
                                         std::optional<CheckpointingStrategy> strategy,
                                         const std::stop_token& stop) {
    std::shared_ptr<const Problem> problem = walk.problem();
    if (strategy) {
        request.strategy = *strategy;
    } else {
        const bool forward = walk.joint().mode == Mode::Reverse;
        source.options.mode = forward ? Mode::Forward : Mode::Reverse;
        source.options.seed = {};
        problem = source.problem(source.request(), stop);
        request = forward ? PlanRequest() : source.planRequest(*problem);
    }
    return std::make_shared<const Walk>(problem, makePlan(problem->workload, request, stop));
}

} // namespace tapewalk
