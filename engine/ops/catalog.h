#pragma once

#include "engine/graph/op.h"

namespace tapewalk::ops {

/// Every op that computes, family by family.
std::span<const Op* const> catalog();
/// Null if there is none of that name.
const Op* find(std::string_view name);

} // namespace tapewalk::ops
