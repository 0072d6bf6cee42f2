#pragma once

#include "engine/checkpointing/workload.h"

namespace tapewalk {

struct Action {
    enum class Kind : std::uint8_t { Run, Free };

    Kind kind = Kind::Run;
    TaskId task;

    bool operator==(const Action&) const = default;
};

/// Runs and frees. A recompute point is any run of a task after its first.
using Schedule = std::vector<Action>;

/// The liveness pass: frees each run's buffer after its last reader, but for the last run of a
/// result. A view is never freed.
Schedule withFrees(const Workload& workload, std::span<const TaskId> runs);
/// Each task once, in order: what the strategy None does.
Schedule plainSchedule(const Workload& workload);

} // namespace tapewalk
