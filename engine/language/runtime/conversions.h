#pragma once

// From objects to what the engine takes, and back. `what` names the object in errors.

#include "engine/language/runtime/context.h"
#include "engine/transforms/tree.h"

namespace tapewalk::language {

/// Whether toTensor takes it, if it is not ragged.
bool isTensorLike(const Object& object);
/// A tensor as it is; a number or nested lists of numbers as a constant; lists of tensors stacked.
Value toTensor(Context& context, const Object& object, std::string_view what);
/// A number, or nested lists of nothing but numbers; otherwise no tensor.
Tensor literalTensor(Context& context, const Object& object);
/// Also a float that is whole, and a scalar tensor by today's value.
Index toInteger(Context& context, const Object& object, std::string_view what);
double toNumber(Context& context, const Object& object, std::string_view what);
/// An integer, or a list of them.
std::vector<Index> toIntegers(Context& context, const Object& object, std::string_view what);
bool isTrue(Context& context, const Object& object);
Object fromIntegers(Context& context, const std::vector<Index>& integers);

/// How many items a loop over the object meets. A dict gives its keys, and a tensor its rows.
Index lengthOf(const Object& object);
Object itemOf(Context& context, const Object& object, Index position);
std::vector<Object> itemsOf(Context& context, const Object& object);

enum class Leaves : std::uint8_t {
    AsTheyAre,
    /// Whole numbers become floats.
    Floats,
    /// The same, and None becomes a leaf without a value.
    FloatsOrNone,
};
/// Numbers become constants.
Tree toTree(Context& context, const Object& object, std::string_view what, Leaves leaves);
Object fromTree(Context& context, const Tree& tree);

} // namespace tapewalk::language
