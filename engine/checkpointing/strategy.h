#pragma once

// The strategies, as one table. Every list of them, in the window and on the command line, is read
// from it.

#include "engine/checkpointing/runs.h"

namespace tapewalk {

class Planner;
struct Plan;
struct PlanRequest;

/// Decides what the tape stores and what is recomputed. The first two are the Burn framework's.
enum class CheckpointingStrategy : std::uint8_t {
    Balanced = 0,
    None = 1,
    Manual,
    Sqrt,
    Revolve,
    Dtr,
    Auto,
};

/// What a strategy makes of a workload, before the frees are added and the schedule is validated.
struct Proposal {
    Runs runs;
    /// As in Plan.
    std::vector<std::int32_t> segments;
    std::optional<Index> slots;
    std::optional<Index> budgetBytes;
    std::optional<Index> lowerBoundFlops;
};

/// A value that a plan either stores or recomputes.
struct PlannedValue {
    const Workload& workload;
    const Plan& plan;
    const PlanRequest& request;
    TaskId id;
    bool recomputed = false;
};

struct StrategyRow {
    /// What it reads of a PlanRequest.
    enum class Setting : std::uint8_t { Nothing, Pins, Slots, Budget };

    CheckpointingStrategy strategy = CheckpointingStrategy::None;
    /// In files and on the command line.
    std::string_view name;
    /// In the window's picker.
    std::string_view label;
    /// One sentence.
    std::string_view help;
    Setting takes = Setting::Nothing;
    /// The planner, which throws an Error if it has no plan. Auto starts from the plans of all
    /// strategies that have one.
    Proposal (*propose)(const Workload&, const PlanRequest&) = nullptr;
    /// In its place, for a strategy that takes a budget. The default budget comes from the others.
    Proposal (*proposeWithinBudget)(Planner&) = nullptr;
    /// A sentence each, about one value.
    std::string_view whyStored;
    std::string_view whyRecomputed;
    /// A sentence that fits this value better than those, or nothing.
    std::string_view (*specialReason)(const PlannedValue&) = nullptr;
};

/// In the order in which they are shown: None first.
std::span<const CheckpointingStrategy> allStrategies();
const StrategyRow& rowOf(CheckpointingStrategy strategy);
/// "none", "balanced", …
std::string_view toString(CheckpointingStrategy strategy);
/// All the names, with `separator` between them.
std::string strategyNames(std::string_view separator);
/// Throws an Error that lists the names.
CheckpointingStrategy parseStrategy(std::string_view name);
/// One sentence.
std::string_view describe(CheckpointingStrategy strategy);
/// `preferred` if it takes the setting, which is Slots or Budget. Otherwise Revolve or Auto.
CheckpointingStrategy strategyTaking(StrategyRow::Setting setting, CheckpointingStrategy preferred);

// What the rows name, each from its strategy's own file. makePlan is the way to use them.
Proposal proposeBalanced(const Workload& workload, const PlanRequest& request);
Proposal proposeManual(const Workload& workload, const PlanRequest& request);
Proposal proposeSqrt(const Workload& workload, const PlanRequest& request);
Proposal proposeRevolve(const Workload& workload, const PlanRequest& request);
Proposal proposeDtr(Planner& planner);
Proposal proposeAuto(Planner& planner);
std::string_view manualReason(const PlannedValue& value);
std::string_view revolveReason(const PlannedValue& value);

} // namespace tapewalk
