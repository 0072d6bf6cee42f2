// Burn's rule. A value that is expensive to compute is stored. One whose cost is mostly moving
// memory is recomputed from its operands, which are in turn stored or recomputed; once, and then it
// is kept until its last reader.

#include "engine/checkpointing/replay.h"
#include "engine/checkpointing/strategy.h"

namespace tapewalk {

Proposal proposeBalanced(const Workload& workload, const PlanRequest&) {
    ReplayRule rule;
    rule.sources.reserve(workload.forwardCount);
    for (const Task& task : std::span(workload.tasks).first(workload.forwardCount))
        rule.sources.push_back(task.memoryBound ? ReplayRule::alone : ReplayRule::stored);
    return {replayOnDemand(workload, rule)};
}

} // namespace tapewalk
