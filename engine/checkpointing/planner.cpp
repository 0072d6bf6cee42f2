#include "engine/checkpointing/planner.h"

#include "engine/checkpointing/validator.h"
#include "engine/tensor/number_text.h"

#include <fmt/format.h>

namespace tapewalk {
namespace {

/// With every digit, since the reader may type it back as a budget.
std::string exactBytes(Index bytes) {
    return bytes < 1024 ? formatBytes(bytes)
                        : fmt::format("{} ({} bytes)", formatBytes(bytes), bytes);
}

} // namespace

Error budgetError(std::string_view verdict, Index budget, Index leastPeak) {
    return Error(fmt::format("{} a budget of {}; the least peak that was found is {}", verdict,
                             exactBytes(budget), exactBytes(leastPeak)));
}

Plan makePlan(const Workload& workload, const PlanRequest& request, std::stop_token stop) {
    return Planner(workload, request, std::move(stop)).plan(request.strategy);
}

Planner::Planner(const Workload& workload, PlanRequest request, std::stop_token stop)
    : m_workload(workload), m_request(std::move(request)), m_stop(std::move(stop)) {}

Plan Planner::plan(CheckpointingStrategy strategy) {
    throwIfStopped(m_stop);
    const StrategyRow& row = rowOf(strategy);
    Proposal proposal =
        row.propose ? row.propose(m_workload, m_request) : row.proposeWithinBudget(*this);
    throwIfStopped(m_stop);
    const Runs runs = withWholeSteps(m_workload, std::move(proposal.runs));
    Plan plan = validate(m_workload, withFrees(m_workload, runs), proposal.budgetBytes);
    plan.segments = std::move(proposal.segments);
    plan.slots = proposal.slots;
    plan.lowerBoundFlops = proposal.lowerBoundFlops;
    plan.strategy = strategy;
    return plan;
}

Portfolio& Planner::portfolio() {
    return m_portfolio ? *m_portfolio : m_portfolio.emplace(m_workload, m_request, m_stop);
}

AutoPlanner& Planner::search() {
    return m_search ? *m_search : m_search.emplace(portfolio());
}

Index Planner::budget() {
    return m_request.budget ? m_request.budget->resolve(portfolio().usage().plainPeak())
                            : portfolio().defaultBudget();
}

} // namespace tapewalk
