#pragma once

#include "engine/checkpointing/workload.h"

#include <optional>

namespace tapewalk::testing {

/// `length` sines of 8 bytes and 1 FLOP, their sum, and the backward pass.
Workload sineChain(std::size_t length);

struct RandomWorkloadShape {
    std::size_t forwardOps = 8;
    /// How far back an op's second operand may lie.
    std::size_t longestSkip = 4;
    /// Whether some ops have a weight, whose gradient stays to the end.
    bool weights = false;
    /// Whether to add views, workspace, empty values, early results and nested regions.
    bool oddities = false;
};

/// Uneven sizes and costs. A backward step reads its op's operands, its result, or neither, and a
/// gradient is as large as its value.
Workload randomWorkload(unsigned seed, const RandomWorkloadShape& shape);

/// The least recomputation within a budget, by Dijkstra's algorithm over every resident set. It
/// shares nothing with the planner, and takes time exponential in the forward pass.
std::optional<Index> exhaustiveOptimum(const Workload& workload, Index budget);

} // namespace tapewalk::testing
