#pragma once

#include "engine/checkpointing/plan.h"

namespace tapewalk {

/// The buffers that are resident once an action is done, largest first. Pinned ones are no tasks,
/// and are not among them.
std::vector<TaskId> liveAfter(const Workload& workload, const Plan& plan, std::size_t action);

/// What a plan does with a forward value.
struct Fate {
    /// Held when the forward pass ends. It may still be evicted later, and recomputed.
    bool stored = false;
    Index recomputes = 0;
    /// One sentence that says why.
    std::string_view reason;
    /// The backward tasks that read it, and the forward tasks that read it when they run again.
    std::vector<TaskId> backwardReaders;
    std::vector<TaskId> replayReaders;
};

/// `request` is the one that the plan was made from.
Fate fateOf(const Workload& workload, const Plan& plan, const PlanRequest& request, TaskId id);

/// A request under which Manual stores what the plan stores, and recomputes the rest, once.
PlanRequest asPins(const Plan& plan);

} // namespace tapewalk
