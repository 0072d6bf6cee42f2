#pragma once

#include "engine/checkpointing/plan.h"

namespace tapewalk {

/// The buffers that are resident once an action is done, largest first. Pinned ones are no tasks,
/// and are not among them.
std::vector<TaskId> liveAfter(const Workload& workload, const Plan& plan, std::size_t action);

/// The most that is resident up to each first run, since the one before. Plans of one workload
/// have the same first runs, so these curves line up.
std::vector<Index> memoryByTask(const Workload& workload, const Plan& plan);

/// What a buffer holds, in terms of the program's own nodes.
struct Contents {
    NodeId node;
    /// "h#3", "gradient of h#3", "temporary for h#3".
    std::string name;
};

Contents contentsOf(const JointGraph& joint, const Workload& workload, TaskId id);

/// What a plan does with a forward value.
struct Fate {
    /// Held when the forward pass ends. It may still be evicted later, and recomputed.
    bool stored = false;
    bool recomputed = false;
    /// One sentence that says why.
    std::string_view reason;
};

/// `request` is the one that the plan was made from.
Fate fateOf(const Workload& workload, const Plan& plan, const PlanRequest& request, TaskId id);

/// A request under which Manual stores what the plan stores, and recomputes the rest, once.
PlanRequest asPins(const Plan& plan);

/// "140%", "37.5%", "<0.1%".
std::string formatShare(Index part, Index whole);

} // namespace tapewalk
