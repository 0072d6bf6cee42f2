#pragma once

// Elementwise ops that other frameworks have, and that the language does not offer.

#include "engine/graph/op.h"

namespace tapewalk::lowerings {

extern const Op asin, acos, atan2, sinh, cosh, asinh, acosh, atanh, cbrt;
extern const Op erfc, erfinv, lgamma, digamma;
/// Of an order and a number.
extern const Op polygamma;
/// Halves go to the even neighbour, or away from zero.
extern const Op roundToEven, roundOutwards;

} // namespace tapewalk::lowerings
