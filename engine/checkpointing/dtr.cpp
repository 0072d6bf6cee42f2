// Kirisame and others, "Dynamic tensor rematerialization" (2021). It knows nothing of what comes
// next: when memory is full it evicts the least cost / (bytes × staleness), and it rebuilds a value
// when it finds it missing.

#include "engine/checkpointing/eviction.h"
#include "engine/checkpointing/strategies.h"

namespace tapewalk {
namespace {

std::optional<Runs> dtrWithin(const Usage& usage, Index budget, Index workLimit,
                              const std::stop_token& stop) {
    workLimit += 1000 * std::ssize(usage.workload().tasks);
    return evictToFit(usage, budget, {.workLimit = workLimit}, stop).runs;
}

} // namespace

std::optional<Runs> dtrRuns(const Usage& usage, Index budget, std::stop_token stop) {
    return dtrWithin(usage, budget, 100'000'000, stop);
}

Index leastDtrBudget(const Usage& usage, std::stop_token stop) {
    Index failing = usage.floor() - 1;
    Index fitting = usage.plainPeak();
    for (int round = 0; round < 12 && fitting - failing > 1; ++round) {
        const Index budget = failing + (round == 0 ? 1 : (fitting - failing) / 2);
        (dtrWithin(usage, budget, 5'000'000, stop) ? fitting : failing) = budget;
    }
    return fitting;
}

} // namespace tapewalk
