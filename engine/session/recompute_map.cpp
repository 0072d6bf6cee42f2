#include "engine/session/recompute_map.h"

#include <algorithm>

namespace tapewalk {

RecomputeMap::RecomputeMap(const Problem& problem, std::span<const Outcome> outcomes) {
    const Workload& workload = problem.workload;
    for (std::size_t index = 0; index < workload.forwardCount; ++index) {
        const Task& task = workload.tasks[index];
        if (!task.view && problem.joint.primal[task.node.index()]) {
            m_values.push_back(task.node);
            m_tasks.emplace_back(index);
        }
    }
    for (const Outcome& outcome : outcomes) {
        std::vector<Tally>& before = m_before.emplace_back(m_values.size() + 1);
        if (!outcome.plan)
            continue;
        std::vector<std::uint32_t> runs(workload.tasks.size());
        for (const Action& action : outcome.plan->schedule)
            runs[action.task.index()] += action.kind == Action::Kind::Run ? 1 : 0;
        for (std::size_t at = 0; at < m_tasks.size(); ++at) {
            const TaskId task = m_tasks[at];
            Tally& next = before[at + 1] = before[at];
            if (runs[task.index()] > 1) {
                ++next.recomputed;
                next.reruns += runs[task.index()] - 1;
            } else if (workload[task].result ||
                       std::ranges::binary_search(outcome.plan->stored, task)) {
                ++next.stored;
            }
        }
    }
}

std::optional<std::size_t> RecomputeMap::positionOf(const Workload& workload, NodeId node) const {
    const TaskId buffer = node ? workload.bufferOf(node) : TaskId();
    const auto found = std::ranges::lower_bound(m_tasks, buffer);
    if (found == m_tasks.end() || *found != buffer)
        return std::nullopt;
    return found - m_tasks.begin();
}

RecomputeMap::Tally RecomputeMap::tally(std::size_t row, std::size_t begin, std::size_t end) const {
    const Tally& first = m_before[row][begin];
    const Tally& last = m_before[row][end];
    return {last.stored - first.stored, last.recomputed - first.recomputed,
            last.reruns - first.reruns};
}

std::vector<NodeId> RecomputeMap::recomputedBy(std::size_t row) const {
    std::vector<NodeId> nodes;
    for (std::size_t at = 0; at < m_values.size(); ++at)
        if (tally(row, at, at + 1).recomputed > 0)
            nodes.push_back(m_values[at]);
    return nodes;
}

} // namespace tapewalk
