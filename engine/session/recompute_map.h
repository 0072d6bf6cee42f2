#pragma once

#include "engine/checkpointing/comparison.h"
#include "engine/debugger/walk.h"

namespace tapewalk {

/// The tasks of the program's own nodes that fill a buffer, in the order in which they first run.
std::vector<TaskId> forwardValues(const Problem& problem);
/// Where a node is among those. A view is where its base is, and a leaf nowhere.
std::optional<std::size_t> positionAmong(std::span<const TaskId> values, const Workload& workload,
                                         NodeId node);

/// What every strategy does with every value of the forward pass. Any stretch of values is added up
/// in constant time, so a picture of it costs its pixels, and not the graph.
class RecomputeMap {
public:
    /// A value that is stored at first and recomputed later counts as recomputed. One that is
    /// neither is not needed by the backward pass.
    struct Tally {
        std::uint32_t stored = 0;
        std::uint32_t recomputed = 0;
        /// How often the recomputed values run again, in all.
        std::uint32_t reruns = 0;

        bool operator==(const Tally&) const = default;
    };

    /// It has a row for each outcome. One without a plan counts nothing.
    RecomputeMap(const Problem& problem, std::span<const Outcome> outcomes);

    /// The nodes of forwardValues().
    const std::vector<NodeId>& values() const { return m_values; }
    std::optional<std::size_t> positionOf(const Workload& workload, NodeId node) const {
        return positionAmong(m_tasks, workload, node);
    }
    /// Of the values at positions [begin, end).
    Tally tally(std::size_t row, std::size_t begin, std::size_t end) const;
    std::vector<NodeId> recomputedBy(std::size_t row) const;

private:
    std::vector<NodeId> m_values;
    std::vector<TaskId> m_tasks;
    /// For each row and position, the tally of the values before it.
    std::vector<std::vector<Tally>> m_before;
};

} // namespace tapewalk
