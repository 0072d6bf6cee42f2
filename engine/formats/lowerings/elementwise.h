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
/// A half goes to the even neighbour.
Value rounded(Value x);

Value hyperbolicSine(Value x);
Value hyperbolicCosine(Value x);
Value arcSine(Value x);
Value arcCosine(Value x);
/// The angle of the point (x, y), from −π to π.
Value arcTangent(Value y, Value x);
Value areaSine(Value x);
Value areaCosine(Value x);
Value areaTangent(Value x);

} // namespace tapewalk::lowerings
