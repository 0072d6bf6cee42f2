#pragma once

#include "engine/checkpointing/runs.h"

namespace tapewalk {

/// Says, for each forward value, where the backward pass gets it from.
struct ReplayRule {
    /// Held from the forward pass.
    static constexpr std::int32_t stored = -1;
    /// Run again by itself, from its operands.
    static constexpr std::int32_t alone = -2;

    /// For each forward task: one of the two above, or the group whose replay makes it.
    std::vector<std::int32_t> sources;
    /// The tasks that each group's replay runs, in order.
    std::vector<Runs> groups;
};

/// Replays each group, and each lone value, once: when it is first needed.
Runs replayOnDemand(const Workload& workload, const ReplayRule& rule);

} // namespace tapewalk
