#pragma once

#include "engine/session/snapshot.h"
#include "engine/session/source.h"

#include <array>

namespace tapewalk {

/// What a walk has cost up to some step.
struct RunningCost {
    /// FLOPs, spent on the program's own values, on computing them again, and on derivatives.
    Index values = 0;
    Index recomputes = 0;
    Index derivatives = 0;
    /// The bytes in use after the step, and the most that have been.
    Index bytes = 0;
    Index peakBytes = 0;

    Index work() const { return values + recomputes + derivatives; }
};

/// Two walks of one program under one cursor, which is the first walk's.
class WalkPair {
public:
    WalkPair(std::shared_ptr<const Walk> first, std::shared_ptr<const Walk> second);

    /// `side` is 0 or 1.
    const std::shared_ptr<const Walk>& walk(std::size_t side) const { return m_walks[side]; }
    bool differInMode() const { return m_walks[0]->joint().mode != m_walks[1]->joint().mode; }
    /// Where the second walk is. It never goes back as the first goes on, both are at the same node
    /// wherever both have a step for it, and they end together.
    Cursor follow(Cursor cursor) const { return {m_steps[cursor.step]}; }
    /// `snapshot` is of either walk. Nothing while a question hides the plan.
    std::optional<RunningCost> costAt(const Snapshot& snapshot) const;
    const RunningCost& wholeCost(std::size_t side) const { return m_costs[side].back(); }
    /// How many numbers the inputs have that get a derivative. Forward mode needs a pass for each.
    Index inputNumbers() const { return m_inputNumbers; }

private:
    std::array<std::shared_ptr<const Walk>, 2> m_walks;
    std::array<std::vector<RunningCost>, 2> m_costs;
    std::vector<std::size_t> m_steps;
    Index m_inputNumbers = 0;
};

/// The walk to set beside `walk`, which `source` and `request` gave: under `strategy`, or with none
/// in the other mode. Throws Error.
std::shared_ptr<const Walk> comparedWalk(const Walk& walk, Source source, PlanRequest request,
                                         std::optional<CheckpointingStrategy> strategy,
                                         const std::stop_token& stop = {});

} // namespace tapewalk
