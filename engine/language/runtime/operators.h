#pragma once

#include "engine/language/runtime/context.h"

namespace tapewalk::language {

/// Whether the file uses NumPy, JAX or PyTorch.
bool usesTensorLibrary(const Context& context);
/// Whether it is an integer or a truth value, or a tensor of them.
bool isWhole(const Object& object);
Object applyUnary(Context& context, Operator op, const Object& operand);
Object applyBinary(Context& context, Operator op, const Object& left, const Object& right);
/// A node; or for an elementwise op of plain numbers, a plain number.
Object applyOp(Context& context, const Op& op, std::span<const Object> operands);

} // namespace tapewalk::language
