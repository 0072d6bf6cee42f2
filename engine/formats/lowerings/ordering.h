#pragma once

// Sorting, and running results along an axis.

#include "engine/graph/op.h"

namespace tapewalk::lowerings {

/// The positions that put x in rising order. Equal elements keep their order, and NaN comes last.
Value argsort(Value x, Index axis);

/// For each element, `combine` of all those up to it. `combine` must be associative and
/// commutative.
Value cumulative(Value x, Index axis, bool reversed, Value (*combine)(Value, Value));

} // namespace tapewalk::lowerings
