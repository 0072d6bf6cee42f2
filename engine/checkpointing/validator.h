#pragma once

#include "engine/checkpointing/plan.h"

namespace tapewalk {

/// Checks a schedule, and measures it. Throws an Error that names the action at fault unless first
/// runs come in order, only forward tasks run again, every operand is resident when it is read,
/// just the results are left at the end, and the peak is within the budget.
Plan validate(const Workload& workload, Schedule schedule, std::optional<Index> budget = {});

} // namespace tapewalk
