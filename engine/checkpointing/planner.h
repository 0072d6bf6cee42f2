#pragma once

#include "engine/checkpointing/auto.h"

namespace tapewalk {

/// Makes the plans of one workload and one request, and shares between them what it can.
class Planner {
public:
    Planner(const Workload& workload, PlanRequest request, std::stop_token stop);

    /// Throws as makePlan does.
    Plan plan(CheckpointingStrategy strategy);
    Portfolio& portfolio();
    AutoPlanner& search();

private:
    Plan finish(Runs runs, std::optional<Index> budget = {}) const;
    Plan finish(SegmentedRuns segmented) const;
    Plan revolve() const;
    Plan dtr();
    Plan automatic();
    Index budget();

    const Workload& m_workload;
    PlanRequest m_request;
    std::stop_token m_stop;
    std::optional<Portfolio> m_portfolio;
    std::optional<AutoPlanner> m_search;
};

} // namespace tapewalk
