#pragma once

#include "engine/checkpointing/usage.h"

namespace tapewalk {

/// How to choose what to evict. The least of weight × cost / (bytes × time) goes first, where the
/// cost is that of the value and of the evicted values around it that it would take or hold up.
struct EvictionRule {
    /// From this weight up, a value is worth keeping even while nothing is waiting for it.
    static constexpr float keepWeight = 4;

    /// Without look-ahead, time is staleness, and a value goes as soon as the program is done with
    /// it. With look-ahead, time is the distance to the next use, to the power `distancePower`.
    bool lookAhead = false;
    double distancePower = 1;
    /// For each forward task; all 1 if empty.
    std::span<const float> weights;
    /// It gives up after visiting this many tasks.
    Index workLimit = 0;
};

struct Eviction {
    /// Nothing, if it gave up, or if what one run needs does not fit.
    std::optional<Runs> runs;
    Index work = 0;
};

/// Walks the tasks in order, rebuilding missing operands and evicting whenever memory is short.
Eviction evictToFit(const Usage& usage, Index budget, const EvictionRule& rule,
                    std::stop_token stop);

} // namespace tapewalk
