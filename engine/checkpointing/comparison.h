#pragma once

#include "engine/checkpointing/plan.h"

namespace tapewalk {

/// A strategy's plan, or why it has none.
struct Outcome {
    CheckpointingStrategy strategy = CheckpointingStrategy::None;
    std::optional<Plan> plan;
    std::string error;
};

/// What makePlan gives for each strategy, with the request's budget, slots and pins.
std::vector<Outcome>
compareStrategies(const Workload& workload, const PlanRequest& request, std::stop_token stop = {},
                  std::span<const CheckpointingStrategy> strategies = allStrategies());

/// Auto's best at one budget.
struct FrontierPoint {
    Index budgetBytes = 0;
    Index peakBytes = 0;
    Index recomputeFlops = 0;
    Index lowerBoundFlops = 0;
};

/// By rising budget, from the least peak that was found to the peak under None. The recomputation
/// never rises along it.
std::vector<FrontierPoint> traceFrontier(const Workload& workload, std::stop_token stop = {});

/// What budgets and slots can usefully be.
struct PlanRanges {
    /// No plan peaks below the first, and none need peak above the second.
    Index floorBytes = 0;
    Index plainPeakBytes = 0;
    /// Revolve's stages. More slots than this change nothing.
    Index stages = 1;
    Index defaultSlots = 1;
};

PlanRanges planRanges(const Workload& workload);
/// The least budget for which Auto is sure to find a plan.
Index leastPeakFound(const Workload& workload, std::stop_token stop = {});

} // namespace tapewalk
