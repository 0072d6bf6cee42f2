#pragma once

#include "engine/language/runtime/context.h"

namespace tapewalk::language {

/// whole[index], by the rules of Python and NumPy.
Object subscript(Context& context, const Object& whole, const Object& index);
/// whole[index] = item, for a list or a dict.
void assignItem(Context& context, const Object& whole, const Object& index, const Object& item);

} // namespace tapewalk::language
