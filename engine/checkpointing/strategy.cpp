#include "engine/checkpointing/strategy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <locale>

namespace tapewalk {
namespace {

constexpr StrategyRow strategyTable[] = {
    {.strategy = CheckpointingStrategy::None,
     .name = "none",
     .label = "None",
     .help = "Recomputes nothing: stores every value that a backward step reads.",
     .propose = [](const Workload& workload,
                   const PlanRequest&) { return Proposal{plainRuns(workload)}; },
     .whyStored = "A backward step reads it, and nothing is ever recomputed."},
    {.strategy = CheckpointingStrategy::Balanced,
     .name = "balanced",
     .label = "Balanced",
     .help = "Stores what is expensive to compute, and recomputes cheap values once.",
     .propose = proposeBalanced,
     .whyStored = "Its operation is expensive to run again (compute-bound), or reads a tensor that "
                  "needs no gradient.",
     .whyRecomputed = "Its operation is cheap to run again (memory-bound)."},
    {.strategy = CheckpointingStrategy::Manual,
     .name = "manual",
     .label = "Manual",
     .help = "Follows the file's checkpoint(f) regions and your keep and drop pins.",
     .takes = StrategyRow::Setting::Pins,
     .propose = proposeManual,
     .whyStored = "It is needed later, and no region or pin drops it.",
     .whyRecomputed = "It lies inside a checkpoint region, which keeps only its inputs.",
     .specialReason = manualReason},
    {.strategy = CheckpointingStrategy::Sqrt,
     .name = "sqrt",
     .label = "Sqrt",
     .help = "Cuts the forward pass into about √n segments, as many as give the least peak, and "
             "replays one at a time.",
     .propose = proposeSqrt,
     .whyStored = "It crosses a cut between segments.",
     .whyRecomputed = "It lies inside a segment, and only what crosses a cut is kept."},
    {.strategy = CheckpointingStrategy::Revolve,
     .name = "revolve",
     .label = "Revolve",
     .help = "Has a fixed number of slots for checkpoints, and fills them so that the least is "
             "recomputed.",
     .takes = StrategyRow::Setting::Slots,
     .propose = proposeRevolve,
     .whyStored = "It is part of a checkpoint, which fills one slot.",
     .whyRecomputed = "No slot held it, so it is recomputed from the nearest checkpoint.",
     .specialReason = revolveReason},
    {.strategy = CheckpointingStrategy::Dtr,
     .name = "dtr",
     .label = "DTR",
     .help = "Whenever memory is full, frees a value that is large, cheap and not recently used. "
             "It does not look ahead.",
     .takes = StrategyRow::Setting::Budget,
     .proposeWithinBudget = proposeDtr,
     .whyStored = "Whenever memory was full, it was better to free another value.",
     .whyRecomputed = "It was the best value to free when memory was full, or it was needed to "
                      "recompute another value."},
    {.strategy = CheckpointingStrategy::Auto,
     .name = "auto",
     .label = "Auto",
     .help = "Searches for the least recomputation that fits the budget.",
     .takes = StrategyRow::Setting::Budget,
     .proposeWithinBudget = proposeAuto,
     .whyStored = "The budget has room for it, and recomputing it would cost more.",
     .whyRecomputed = "Freeing it saves much memory for little extra work."},
};

} // namespace

std::span<const CheckpointingStrategy> allStrategies() {
    static constexpr auto all = [] {
        std::array<CheckpointingStrategy, std::size(strategyTable)> list{};
        std::ranges::transform(strategyTable, list.begin(), &StrategyRow::strategy);
        return list;
    }();
    return all;
}

const StrategyRow& rowOf(CheckpointingStrategy strategy) {
    const auto* row = std::ranges::find(strategyTable, strategy, &StrategyRow::strategy);
    if (row == std::end(strategyTable))
        throw Error(fmt::format("there is no strategy number {}", static_cast<int>(strategy)));
    return *row;
}

std::string_view toString(CheckpointingStrategy strategy) {
    return rowOf(strategy).name;
}

std::string strategyNames(std::string_view separator) {
    std::array<std::string_view, std::size(strategyTable)> names;
    std::ranges::transform(strategyTable, names.begin(), &StrategyRow::name);
    return fmt::format("{}", fmt::join(names, separator));
}

CheckpointingStrategy parseStrategy(std::string_view name) {
    const auto lower = [](char letter) { return std::tolower(letter, std::locale::classic()); };
    for (const StrategyRow& row : strategyTable)
        if (std::ranges::equal(name, row.name, {}, lower))
            return row.strategy;
    throw Error(
        fmt::format("there is no strategy '{}'; expected one of {}", name, strategyNames(", ")));
}

std::string_view describe(CheckpointingStrategy strategy) {
    return rowOf(strategy).help;
}

CheckpointingStrategy strategyTaking(StrategyRow::Setting setting,
                                     CheckpointingStrategy preferred) {
    if (rowOf(preferred).takes == setting)
        return preferred;
    return setting == StrategyRow::Setting::Slots ? CheckpointingStrategy::Revolve
                                                  : CheckpointingStrategy::Auto;
}

} // namespace tapewalk
