#pragma once

#include "engine/checkpointing/usage.h"

namespace tapewalk {

/// A keep-set that follows `lean` for as little of the forward pass as it must and `rich` for the
/// rest, with enough checkpoints added that nothing should have to be recomputed twice. Its memory
/// is only estimated. Nothing, if no such set seems to fit.
std::optional<std::vector<TaskId>> spliceKeepSets(const Usage& usage, Index budget,
                                                  std::span<const TaskId> lean,
                                                  std::span<const TaskId> rich);

} // namespace tapewalk
