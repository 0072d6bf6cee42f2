#include "engine/session/recompute_map.h"

#include <algorithm>

namespace tapewalk {

std::vector<TaskId> forwardValues(const Problem& problem) {
    std::vector<TaskId> values;
    for (std::size_t index = 0; index < problem.workload.forwardCount; ++index) {
        const Task& task = problem.workload.tasks[index];
        if (!task.view && problem.joint.primal[task.node.index()])
            values.emplace_back(index);
    }
    return values;
}

std::optional<std::size_t> positionAmong(std::span<const TaskId> values, const Workload& workload,
                                         NodeId node) {
    const TaskId buffer = node ? workload.bufferOf(node) : TaskId();
    const auto found = std::ranges::lower_bound(values, buffer);
    if (found == values.end() || *found != buffer)
        return std::nullopt;
    return found - values.begin();
}

RecomputeMap::RecomputeMap(const Problem& problem, std::span<const Outcome> outcomes)
    : m_tasks(forwardValues(problem)) {
    const Workload& workload = problem.workload;
    m_values.reserve(m_tasks.size());
    for (const TaskId task : m_tasks)
        m_values.push_back(workload[task].node);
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
