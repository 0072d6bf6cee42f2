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
    const PlanRequest& request() const { return m_request; }
    /// The request's budget in bytes, or else the default.
    Index budget();

private:
    const Workload& m_workload;
    PlanRequest m_request;
    std::stop_token m_stop;
    std::optional<Portfolio> m_portfolio;
    std::optional<AutoPlanner> m_search;
};

/// Reads "`verdict` a budget of …; the least peak that was found is …".
Error budgetError(std::string_view verdict, Index budget, Index leastPeak);

} // namespace tapewalk
