#pragma once

#include "engine/graph/op.h"

namespace tapewalk::lowerings {

/// For each element, all those up to it combined. `combine` must be associative and commutative.
Value cumulative(Value x, Index axis, bool reversed, Value (*combine)(Value, Value));

} // namespace tapewalk::lowerings
