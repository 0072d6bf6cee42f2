#pragma once

// Square matrices in the last two axes, with any leading axes. They are computed in 64 bits.

#include "engine/graph/op.h"

namespace tapewalk::lowerings {

/// a⁻¹ b for matrices b. The leading axes broadcast.
Value solve(Value a, Value b);
Value inverse(Value a);
/// The lower factor. Its derivative takes `a` to be symmetric.
Value cholesky(Value a);
Value signOfDeterminant(Value a);
/// Of the determinant's absolute value.
Value logDeterminant(Value a);

} // namespace tapewalk::lowerings
