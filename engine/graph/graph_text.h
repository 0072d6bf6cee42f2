#pragma once

#include "engine/graph/graph.h"

namespace tapewalk {

/// A line for each node that is no literal, in order. Nodes go by their numbers, and the comment
/// gives the variables that held a node and, for one that a pass made, where it comes from:
///
///     %3: f64[2] = sum(%2, axes=[-1], keepdims=false)  # y
std::string graphText(const Graph& graph);

} // namespace tapewalk
