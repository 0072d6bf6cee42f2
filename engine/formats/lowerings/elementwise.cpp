#include "engine/formats/lowerings/elementwise.h"

#include "engine/ops/ops.h"

#include <limits>
#include <numbers>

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

Value rounded(Value x) {
    const Value below = ops::floor(x);
    const Value rest = x - below;
    const Value odd = ops::equal(ops::mod(below, 2.0), 1.0);
    const Value tie = ops::logicalAnd(ops::equal(rest, 0.5), odd);
    const Value up = ops::logicalOr(ops::greater(rest, 0.5), tie);
    return ops::where(up, below + 1.0, below);
}

Value hyperbolicSine(Value x) {
    const Value rising = ops::expm1(x);
    return (rising - ops::expm1(-x)) / 2.0;
}

Value hyperbolicCosine(Value x) {
    const Value rising = ops::exp(x);
    return (rising + ops::exp(-x)) / 2.0;
}

Value arcSine(Value x) {
    const Value below = 1.0 - x;
    return 2.0 * ops::atan(x / (1.0 + ops::sqrt(below * (1.0 + x))));
}

Value arcCosine(Value x) {
    const Value below = ops::sqrt(1.0 - x);
    return 2.0 * ops::atan(below / ops::sqrt(1.0 + x));
}

Value arcTangent(Value y, Value x) {
    // The quotient is taken the way round that keeps it within 1.
    const Value height = ops::abs(y);
    const Value steep = ops::greater(height, ops::abs(x));
    const Value top = ops::where(steep, -x, y);
    const Value bottom = ops::where(steep, y, x);
    const Value angle = ops::atan(top / ops::where(ops::equal(bottom, 0.0), 1.0, bottom));
    const Value behind = ops::cast(ops::less(x, 0.0), x.dtype());
    const Value turn = std::numbers::pi * ops::where(steep, 0.5, behind);
    const Value downward = ops::less(y, 0.0);
    return angle + ops::where(downward, -turn, turn);
}

Value areaSine(Value x) {
    // Through the odd symmetry, and not abs, whose slope at 0 is 0.
    const Value negative = ops::less(x, 0.0);
    const Value size = ops::where(negative, -x, x);
    const Value square = size * size;
    const Value area = ops::log1p(size + square / (1.0 + ops::sqrt(1.0 + square)));
    return ops::where(negative, -area, area);
}

Value areaCosine(Value x) {
    const Value excess = x - 1.0;
    return ops::log1p(excess + ops::sqrt(excess * (x + 1.0)));
}

Value areaTangent(Value x) {
    const Value rising = ops::log1p(x);
    return (rising - ops::log1p(-x)) / 2.0;
}

} // namespace tapewalk::lowerings
