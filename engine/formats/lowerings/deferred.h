#pragma once

// Tensors that stay in their file until a run needs them.

#include "engine/graph/graph_builder.h"

#include <functional>

namespace tapewalk::lowerings {

/// `read` gives a tensor of the type's shape, in any dtype.
Value deferredConstant(GraphBuilder& builder, TensorType type, std::function<Tensor()> read);

} // namespace tapewalk::lowerings
