#pragma once

// Each op of the catalog as a Python expression.

#include "engine/graph/graph.h"

#include <functional>

namespace tapewalk {

enum class Framework : std::uint8_t { Torch, Jax };

/// Whether pythonExpression() knows the op.
bool hasPythonForm(const Op& op);
/// What computes a node that is no input and holds no stored elements. `nameOf` gives the variable,
/// or the bracketed expression, of an operand that is no literal. Throws Error for an unknown op.
std::string pythonExpression(const Graph& graph, const ComputeNode& node, Framework framework,
                             const std::function<std::string(NodeId)>& nameOf);
/// What makes a tensor: nested lists, or for many elements their bytes in Base64.
std::string pythonTensor(const Tensor& tensor);

} // namespace tapewalk
