#pragma once

// Reductions of masks.

#include "engine/ops/reductions.h"

namespace tapewalk::lowerings {

Value anyOf(Value x, const ops::Over& over);
Value allOf(Value x, const ops::Over& over);

} // namespace tapewalk::lowerings
