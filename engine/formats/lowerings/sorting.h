#pragma once

#include "engine/graph/op.h"

namespace tapewalk::lowerings {

/// The positions that sort `x` along an axis. Equal elements keep their order, and NaN is greatest.
Value sortingOrder(Value x, Index axis, bool descending);

} // namespace tapewalk::lowerings
