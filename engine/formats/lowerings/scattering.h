#pragma once

// Writing to chosen elements, as the transpose of reading them.

#include "engine/graph/op.h"

#include <functional>

namespace tapewalk::lowerings {

/// Picks elements of its argument, and is linear in it.
using Selection = std::function<Value(Value)>;

/// `whole`, with `part` added to the elements that `select` picks. `part` is broadcast to them.
Value addAt(Value whole, const Selection& select, Value part);
/// Likewise, with `part` in their place. An element that is picked twice gets the mean.
Value putAt(Value whole, const Selection& select, Value part);
/// The same, where no element is picked twice.
Value putAtDistinct(Value whole, const Selection& select, Value part);

} // namespace tapewalk::lowerings
