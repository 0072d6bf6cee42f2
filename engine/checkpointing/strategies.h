#pragma once

// The parts of Revolve and DTR that Auto uses too.

#include "engine/checkpointing/usage.h"

namespace tapewalk {

/// The forward pass as a chain of stages, on which Revolve places its snapshots.
class StageChain {
public:
    explicit StageChain(const Workload& workload);

    /// At least 1.
    Index size() const { return std::ssize(m_begins) - 1; }
    /// ⌈log₂ size⌉, and at least 1.
    Index defaultSlots() const;
    /// For each forward task, its stage.
    const std::vector<std::int32_t>& stages() const { return m_stages; }
    /// Nothing, if so few slots would take more than `mostReplays`.
    std::optional<Runs> revolve(Index slots) const;

    static constexpr Index mostReplays = 20'000'000;

private:
    Index phaseOf(const Task& task) const;
    void appendStages(Runs& runs, Index first, Index end) const;
    void appendInterior(Runs& runs, Index stage) const;

    const Workload& m_workload;
    std::vector<TaskId> m_lastReaders;
    /// Each stage's first task, then the number of forward tasks.
    std::vector<std::uint32_t> m_begins;
    std::vector<std::int32_t> m_stages;
};

/// Nothing, if the tasks that one run needs do not fit, or it thrashes.
std::optional<Runs> dtrRuns(const Usage& usage, Index budget, std::stop_token stop);
/// The least budget for which a bisection finds that dtrRuns succeeds.
Index leastDtrBudget(const Usage& usage, std::stop_token stop);

} // namespace tapewalk
