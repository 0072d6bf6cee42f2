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

Error budgetError(std::string_view verdict, Index budget, Index leastPeak) {
    return Error(fmt::format("{} a budget of {}; the least peak that was found is {}", verdict,
                             exactBytes(budget), exactBytes(leastPeak)));
}

} // namespace

Planner::Planner(const Workload& workload, PlanRequest request, std::stop_token stop)
    : m_workload(workload), m_request(std::move(request)), m_stop(std::move(stop)) {}

Plan Planner::plan(CheckpointingStrategy strategy) {
    throwIfStopped(m_stop);
    Plan plan;
    switch (strategy) {
    case CheckpointingStrategy::None:
        plan = finish(plainRuns(m_workload));
        break;
    case CheckpointingStrategy::Balanced:
        plan = finish(balancedRuns(m_workload));
        break;
    case CheckpointingStrategy::Manual:
        plan = finish(manualRuns(m_workload, m_request.keep, m_request.drop));
        break;
    case CheckpointingStrategy::Sqrt:
        plan = finish(sqrtRuns(m_workload));
        break;
    case CheckpointingStrategy::Revolve:
        plan = revolve();
        break;
    case CheckpointingStrategy::Dtr:
        plan = dtr();
        break;
    case CheckpointingStrategy::Auto:
        plan = automatic();
        break;
    }
    plan.strategy = strategy;
    return plan;
}

Portfolio& Planner::portfolio() {
    return m_portfolio ? *m_portfolio : m_portfolio.emplace(m_workload, m_request, m_stop);
}

AutoPlanner& Planner::search() {
    return m_search ? *m_search : m_search.emplace(portfolio());
}

Plan Planner::finish(Runs runs, std::optional<Index> budget) const {
    throwIfStopped(m_stop);
    runs = withWholeSteps(m_workload, std::move(runs));
    return validate(m_workload, withFrees(m_workload, runs), budget);
}

Plan Planner::finish(SegmentedRuns segmented) const {
    Plan plan = finish(std::move(segmented.runs));
    plan.segments = std::move(segmented.segments);
    return plan;
}

Plan Planner::revolve() const {
    const StageChain chain(m_workload);
    const Index slots = m_request.slots.value_or(chain.defaultSlots());
    if (slots < 1)
        throw Error(fmt::format("revolve needs at least 1 slot, for the inputs; found {}", slots));
    std::optional<Runs> runs = chain.revolve(slots);
    if (!runs) {
        throw Error(fmt::format("with slots = {}, revolve would recompute more than {} times over "
                                "these {} stages; give it more slots",
                                slots, StageChain::mostReplays, chain.size()));
    }
    Plan plan = finish(SegmentedRuns{std::move(*runs), chain.stages()});
    plan.slots = slots;
    return plan;
}

Plan Planner::dtr() {
    const Index bytes = budget();
    const Usage& usage = portfolio().usage();
    std::optional<Runs> runs =
        m_request.budget ? dtrRuns(usage, bytes, m_stop) : portfolio().defaultDtr().runs;
    if (!runs) {
        const Index least = std::min(leastDtrBudget(usage, m_stop), portfolio().defaultBudget());
        if (least > bytes)
            throw budgetError("dtr found no plan within", bytes, least);
        // Less room can lead it to better choices.
        runs = dtrRuns(usage, least, m_stop);
    }
    Plan plan = finish(std::move(runs.value()), bytes);
    plan.lowerBoundFlops = search().lowerBound(bytes);
    return plan;
}

Plan Planner::automatic() {
    const Index bytes = budget();
    AutoPlanner::Result result = search().plan(bytes);
    if (!result.plan) {
        throw budgetError(result.impossible ? "no plan can fit" : "no plan found within", bytes,
                          search().leanest().peak);
    }
    Plan plan = finish(std::move(result.plan->runs), bytes);
    plan.lowerBoundFlops = result.lowerBound;
    return plan;
}

Index Planner::budget() {
    return m_request.budget ? m_request.budget->resolve(portfolio().usage().plainPeak())
                            : portfolio().defaultBudget();
}

} // namespace tapewalk
