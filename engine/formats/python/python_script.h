#pragma once

#include "engine/formats/python/python_ops.h"
#include "engine/transforms/joint_graph.h"

namespace tapewalk {

/// A script that needs only NumPy and the framework, and prints the outputs and gradients of a
/// graph in reverse mode, as JSON. The framework differentiates it, unless a custom rule takes
/// part: then the backward pass is written out too. Throws Error.
std::string pythonScript(const JointGraph& joint, Framework framework, const std::string& title);

} // namespace tapewalk
