#pragma once

#include "engine/graph/op.h"

namespace tapewalk::onnx {

/// A node that stands for an operator without a lowering. It is drawn under the operator's name
/// and passes derivatives on, so that the model keeps its outline, but it refuses to run. Without a
/// `type` it is a scalar that says that its shape is not known.
Value opaque(GraphBuilder& builder, const std::string& name, std::span<const Value> operands,
             const std::optional<TensorType>& type);

} // namespace tapewalk::onnx
