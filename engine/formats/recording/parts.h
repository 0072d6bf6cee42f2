#pragma once

// Ops that cut their first operand into a result for each part. `along` is the argument that gives
// the axis.

#include "engine/formats/recording/op_table.h"

namespace tapewalk::recording {

/// The results' own sizes say where the cuts are.
Results splitToResults(const OpCall& call, OpCall::Key along);
Results unstackToResults(const OpCall& call, OpCall::Key along);

} // namespace tapewalk::recording
