#include "engine/formats/lowerings/elementwise.h"

#include "engine/ops/ops.h"

#include <limits>

namespace tapewalk::lowerings {

Value truncatedRemainder(Value a, Value b) {
    // Not abs and sign, whose slopes at 0 are 0, where that of the remainder is 1.
    const Value sign = ops::cast(ops::where(ops::less(a, 0.0), -1.0, 1.0), a.dtype());
    const Value magnitude = sign * a;
    return sign * ops::mod(magnitude, ops::abs(b));
}

Value exponentialLinear(Value x, double alpha) {
    // Clipped, so that an overflow in the branch not taken leaks no NaN into the gradient.
    const Value below =
        alpha * ops::expm1(ops::clip(x, -std::numeric_limits<double>::infinity(), 0.0));
    return ops::where(ops::greater(x, 0.0), x, below);
}

Value truncatedQuotient(Value a, Value b) {
    return ops::floorDiv(a - truncatedRemainder(a, b), b);
}

Value ceiling(Value x) {
    return -ops::floor(-x);
}

Value parametricRelu(Value x, Value slope) {
    const Value below = slope * x;
    return ops::where(ops::greater(x, 0.0), x, below);
}

Value mish(Value x) {
    return x * ops::tanh(ops::softplus(x));
}

} // namespace tapewalk::lowerings
