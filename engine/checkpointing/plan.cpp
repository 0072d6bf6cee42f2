#include "engine/checkpointing/plan.h"

#include "engine/checkpointing/planner.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <locale>

namespace tapewalk {
namespace {

struct StrategyText {
    std::string_view name;
    std::string_view sentence;
};

/// By the enum's values.
constexpr std::array<StrategyText, 7> strategyTexts{{
    {"balanced", "Stores what is dear to compute, and recomputes cheap elementwise values once."},
    {"none", "Recomputes nothing: stores every value that a backward step reads."},
    {"manual", "Follows the file's checkpoint(f) regions and your keep and drop pins."},
    {"sqrt", "Cuts the forward pass into about √n segments, and replays one at a time."},
    {"revolve", "Keeps a fixed number of snapshots, placed so that the fewest stages run again."},
    {"dtr", "Evicts cheap, large, stale values whenever the budget is full, with no look ahead."},
    {"auto", "Searches for the least recomputation that fits the budget."},
}};

} // namespace

std::span<const CheckpointingStrategy> allStrategies() {
    using enum CheckpointingStrategy;
    static constexpr std::array all{None, Balanced, Manual, Sqrt, Revolve, Dtr, Auto};
    return all;
}

std::string_view toString(CheckpointingStrategy strategy) {
    return strategyTexts.at(static_cast<std::size_t>(strategy)).name;
}

std::string_view describe(CheckpointingStrategy strategy) {
    return strategyTexts.at(static_cast<std::size_t>(strategy)).sentence;
}

bool takesBudget(CheckpointingStrategy strategy) {
    return strategy == CheckpointingStrategy::Dtr || strategy == CheckpointingStrategy::Auto;
}

CheckpointingStrategy parseStrategy(std::string_view name) {
    const auto lower = [](char letter) { return std::tolower(letter, std::locale::classic()); };
    std::string names;
    for (const CheckpointingStrategy strategy : allStrategies()) {
        if (std::ranges::equal(name, toString(strategy), {}, lower))
            return strategy;
        names += names.empty() ? "" : ", ";
        names += toString(strategy);
    }
    throw Error(fmt::format("there is no strategy '{}'; expected one of {}", name, names));
}

Plan makePlan(const Workload& workload, const PlanRequest& request, std::stop_token stop) {
    return Planner(workload, request, std::move(stop)).plan(request.strategy);
}

} // namespace tapewalk
