#pragma once

// Functions of single elements that the catalog has no op for.

#include "engine/graph/op.h"

namespace tapewalk::lowerings {

/// The remainder that has the sign of the dividend, and the quotient that goes with it, as in C.
Value truncatedRemainder(Value a, Value b);
Value truncatedQuotient(Value a, Value b);
Value ceiling(Value x);
/// x where it is positive, and elsewhere alpha (exp(x) − 1).
Value exponentialLinear(Value x, double alpha);
/// x where it is positive, and elsewhere slope · x.
Value parametricRelu(Value x, Value slope);
Value mish(Value x);

} // namespace tapewalk::lowerings
