#pragma once

#include "engine/checkpointing/schedule.h"
#include "engine/checkpointing/strategy.h"

namespace tapewalk {

/// A limit on the peak: bytes, or a share of the peak under None.
struct Budget {
    double amount = 0;
    bool percent = false;

    /// Reads "4096", "64MiB" or "40%".
    static Budget parse(std::string_view text);
    std::string toString() const;
    /// In bytes, rounded down.
    Index resolve(Index peakUnderNone) const;
    bool operator==(const Budget&) const = default;
};

struct PlanRequest {
    CheckpointingStrategy strategy = CheckpointingStrategy::None;
    std::optional<Budget> budget;
    std::optional<Index> slots;
    /// The user's pins, for Manual.
    std::vector<TaskId> keep;
    std::vector<TaskId> drop;

    bool operator==(const PlanRequest&) const = default;
};

/// A validated schedule, and what it costs. All byte counts include the pinned bytes.
struct Plan {
    CheckpointingStrategy strategy = CheckpointingStrategy::None;
    Schedule schedule;
    /// For each action, the bytes that are resident once it is done.
    std::vector<Index> resident;
    /// How many actions the forward pass takes, with the frees that follow its last run.
    std::size_t forwardEnd = 0;
    /// The run during which the most is resident, counting its workspace.
    std::size_t peakAction = 0;
    Index peakBytes = 0;
    Index heldBytes = 0;
    Index pinnedBytes = 0;
    Index forwardFlops = 0;
    Index recomputeCount = 0;
    Index recomputeFlops = 0;
    /// Held when the forward pass ends, results apart.
    std::vector<TaskId> stored;
    /// Run more than once, in the order of the tasks.
    std::vector<TaskId> recomputed;
    /// What the strategy worked to, whether given or chosen for it.
    std::optional<Index> budgetBytes;
    std::optional<Index> slots;
    /// With a budget: no plan within it recomputes less.
    std::optional<Index> lowerBoundFlops;
    /// For each forward task, the segment, stage or region that it is replayed with, or −1. Empty
    /// if the strategy has none.
    std::vector<std::int32_t> segments;

    /// Whether it is proved that nothing within the budget recomputes less.
    bool optimal() const { return lowerBoundFlops == recomputeFlops; }
};

/// Throws an Error, with the least peak that was found, if no plan fits the budget.
Plan makePlan(const Workload& workload, const PlanRequest& request = {}, std::stop_token stop = {});

} // namespace tapewalk
