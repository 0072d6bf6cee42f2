#pragma once

#include "engine/tensor/shape.h"

namespace tapewalk {

/// The memory that this process may use: the machine's, or less under a limit.
Index machineMemory();
/// Throws an Error, which points to `plan`, if a run of `bytes` would not fit in it.
void requireMemory(Index bytes);

} // namespace tapewalk
