#pragma once

#include "engine/checkpointing/runs.h"

namespace tapewalk {

enum class PruneOrder : std::uint8_t { DearestFirst, DearestPerByteFirst };

/// Deletes each replay, with those that only fed it, if holding the earlier value instead still
/// fits the budget. The runs must fit it, and hold no idle replays.
Runs pruned(const Workload& workload, const Runs& runs, Index budget, PruneOrder order);

} // namespace tapewalk
