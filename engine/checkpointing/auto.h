#pragma once

#include "engine/checkpointing/portfolio.h"
#include "engine/checkpointing/pricing.h"

#include <map>

namespace tapewalk {

/// The strategy Auto. One object serves any number of budgets, and each profits from the last.
class AutoPlanner {
public:
    enum class ExactSearch : bool { Off, On };

    struct Result {
        /// Nothing, if the budget is below leanest().peak.
        std::optional<MeasuredRuns> plan;
        Index lowerBound = 0;
        /// Without a plan: whether it is proved that there is none.
        bool impossible = false;
    };

    explicit AutoPlanner(Portfolio& portfolio, ExactSearch exact = ExactSearch::On);

    /// `carried` is a plan to start from, such as that of a smaller budget.
    Result plan(Index budget, const MeasuredRuns* carried = nullptr);
    /// No plan within a budget, which must not be below Usage::floor(), recomputes less.
    Index lowerBound(Index budget);
    /// The plan with the least peak that it can find, whatever it recomputes.
    const MeasuredRuns& leanest();

private:
    class Search;

    /// At the two positions that give the highest bounds, the higher first.
    std::vector<Pricing> price(Index budget);
    std::optional<Runs> anyPlanWithin(Index budget) const;

    Portfolio& m_portfolio;
    const Usage& m_usage;
    bool m_exact;
    /// By position.
    std::map<std::size_t, BytePricer> m_pricers;
    std::optional<MeasuredRuns> m_leanest;
};

} // namespace tapewalk
