#pragma once

#include "engine/checkpointing/usage.h"

namespace tapewalk {

struct ExactResult {
    /// Whether the search ended. If so, `runs` is optimal, or nothing beats `flopsToBeat`.
    bool complete = false;
    std::optional<Runs> runs;
};

/// Whether few enough values can be dropped for searchExactly to be worth a try.
bool isTiny(const Workload& workload);
/// Looks for the least recomputation within the budget, and below `flopsToBeat`, on a tiny
/// workload.
ExactResult searchExactly(const Usage& usage, Index budget, Index flopsToBeat);

} // namespace tapewalk
