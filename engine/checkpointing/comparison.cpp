#include "engine/checkpointing/comparison.h"

#include "engine/checkpointing/planner.h"

#include <algorithm>
#include <cmath>

namespace tapewalk {

std::vector<Outcome> compareStrategies(const Workload& workload, const PlanRequest& request,
                                       std::stop_token stop,
                                       std::span<const CheckpointingStrategy> strategies) {
    Planner planner(workload, request, std::move(stop));
    std::vector<Outcome> outcomes;
    for (const CheckpointingStrategy strategy : strategies) {
        try {
            outcomes.push_back({strategy, planner.plan(strategy)});
        } catch (const Error& error) {
            outcomes.push_back({strategy, std::nullopt, error.what()});
        }
    }
    return outcomes;
}

std::vector<FrontierPoint> traceFrontier(const Workload& workload, std::stop_token stop) {
    Planner planner(workload, {}, std::move(stop));
    MeasuredRuns carried = planner.search().leanest();
    const Index least = carried.peak;
    const auto range = static_cast<double>(planner.portfolio().usage().plainPeak() - least);
    const Index steps = std::clamp<Index>(50'000 / (std::ssize(workload.tasks) + 1), 6, 24);

    std::vector<FrontierPoint> points;
    for (Index step = 0; step <= steps; ++step) {
        // Closer together at the low end, where the curve bends.
        const double share = std::pow(static_cast<double>(step) / static_cast<double>(steps), 1.5);
        const Index budget = least + static_cast<Index>(share * range);
        if (!points.empty() && points.back().budgetBytes == budget)
            continue;
        AutoPlanner::Result result = planner.search().plan(budget, &carried);
        carried = std::move(result.plan.value());
        points.push_back({budget, carried.peak, carried.flops, result.lowerBound});
    }
    // What bounds one budget bounds every smaller one.
    for (std::size_t i = points.size() - 1; i-- > 0;)
        points[i].lowerBoundFlops =
            std::max(points[i].lowerBoundFlops, points[i + 1].lowerBoundFlops);
    return points;
}

Index leastPeakFound(const Workload& workload, std::stop_token stop) {
    return Planner(workload, {}, std::move(stop)).search().leanest().peak;
}

PlanRanges planRanges(const Workload& workload) {
    const Usage usage(workload);
    const StageChain chain(workload);
    return {usage.floor(), usage.plainPeak(), chain.size(), chain.defaultSlots()};
}

} // namespace tapewalk
