#pragma once

// What corresponds to what in two walks: before and after an edit, or under two plans.

#include "engine/debugger/walk.h"

namespace tapewalk {

/// The node of `to` that has the path of a node of `from`. May be none.
NodeId counterpart(const Walk& from, NodeId node, const Walk& to);
/// The step of `to` that is about the same thing as a step of `from`, or else a near one.
std::size_t counterpart(const Walk& from, std::size_t step, const Walk& to);

} // namespace tapewalk
