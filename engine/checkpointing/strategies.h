#pragma once

// Each strategy, as a function from a workload to runs. makePlan is the way to use them.

#include "engine/checkpointing/runs.h"

namespace tapewalk {

Runs balancedRuns(const Workload& workload);

} // namespace tapewalk
