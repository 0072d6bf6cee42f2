#pragma once

// The library, group by group.

#include "engine/language/runtime/builtin.h"

namespace tapewalk::language {

std::span<const Declaration> documentFunctions();
std::span<const Declaration> constantFunctions();
/// Those that take more than the op catalog can say. The rest come from the catalog.
std::span<const Declaration> elementwiseFunctions();
std::span<const Declaration> reductionFunctions();
std::span<const Declaration> shapeFunctions();
std::span<const Declaration> networkFunctions();
std::span<const Declaration> transformFunctions();
std::span<const Declaration> pythonFunctions();

/// For calls whose arguments are not even evaluated, such as print.
Object skipped(Arguments& arguments);
/// Gives the first argument.
Object unchanged(Arguments& arguments);
/// From each row along `axis`, the element at that row's index.
Value pickAlong(Value x, Value indices, Index axis);

} // namespace tapewalk::language
