#pragma once

#include "engine/checkpointing/runs.h"

namespace tapewalk {

/// When each value is read, and what memory no plan can avoid. A position is the moment of a
/// task's first run, and has that task's index.
class Usage {
public:
    explicit Usage(const Workload& workload);

    const Workload& workload() const { return m_workload; }
    /// In order, so that those of the forward pass come first.
    std::span<const TaskId> readers(TaskId id) const {
        return {m_readers.data() + m_begins[id.index()],
                m_readers.data() + m_begins[id.index() + 1]};
    }
    /// The last position at which a value can be of use: to be read, or to rebuild one that is.
    std::size_t horizon(TaskId id) const { return m_horizons[id.index()]; }
    /// The bytes that are resident just before a position under every plan.
    Index fixedBefore(std::size_t position) const { return m_fixed[position]; }
    /// Those, with the operands, the result and the workspace of the task at the position.
    Index fixedDuring(std::size_t position) const;
    /// No plan peaks lower.
    Index floor() const { return m_floor; }
    /// The memory at each position, and its peak, when nothing is recomputed.
    const std::vector<Index>& plainMemory() const { return m_plainMemory; }
    Index plainPeak() const { return m_plainPeak; }

private:
    void listReaders();

    const Workload& m_workload;
    std::vector<std::uint32_t> m_begins;
    std::vector<TaskId> m_readers;
    std::vector<std::uint32_t> m_horizons;
    std::vector<Index> m_fixed;
    std::vector<Index> m_plainMemory;
    Index m_floor;
    Index m_plainPeak;
};

} // namespace tapewalk
