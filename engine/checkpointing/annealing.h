#pragma once

#include "engine/checkpointing/runs.h"

namespace tapewalk {

/// Adds, deletes and moves replays at random, always from the same seed. Returns the least
/// recomputation within the budget that it met. The start need not fit.
std::optional<Runs> annealed(const Workload& workload, Runs start, Index budget, Index moves);

} // namespace tapewalk
