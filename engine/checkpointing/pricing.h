#pragma once

#include "engine/checkpointing/usage.h"

namespace tapewalk {

/// What to hold at one position, and the least that it then costs to rebuild the rest.
struct KeepSet {
    std::vector<TaskId> values;
    Index bytes = 0;
    std::vector<TaskId> rebuilt;
    Index flops = 0;
};

struct Pricing {
    /// No plan within the budget recomputes less.
    Index lowerBound = 0;
    /// The best keep-sets that were found on either side of the budget.
    KeepSet under;
    KeepSet over;
};

/// The position in the backward pass at which a pricing's keep-sets cost the most. It is where a
/// higher bound is likeliest: a later step with large temporaries may bind harder than the peak.
std::optional<std::size_t> dearestPosition(const Usage& usage, const Pricing& pricing);

/// Trades bytes for FLOPs at one position, by putting a price on a resident byte. It remembers the
/// prices that it has tried, so a second budget costs less than the first.
class BytePricer {
public:
    BytePricer(const Usage& usage, std::size_t position);
    BytePricer(BytePricer&&) noexcept;
    ~BytePricer();

    /// The budget must be at least Usage::floor().
    Pricing price(Index budget, int mostCuts, std::stop_token stop);

private:
    class Network;
    /// At `price`, no keep-set has flops + price × bytes below `total`.
    struct Offer {
        double price = 0;
        double total = 0;
    };

    Index m_fixedBytes;
    std::unique_ptr<Network> m_network;
    /// By rising bytes.
    std::vector<KeepSet> m_keepSets;
    std::vector<Offer> m_offers;
};

} // namespace tapewalk
