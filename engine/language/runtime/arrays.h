#pragma once

// Changes in place, on a graph whose nodes never change.
//
// Variables and lists hold an Array, and a change puts a new node into it, which all of its holders
// then see. A view is an Array whose node was cut from that of its base. A change to a view is made
// in the base, and a view is cut again when it is read after its base has changed.

#include "engine/language/runtime/context.h"

namespace tapewalk::language {

/// The library whose methods and rules an object follows: the one that made it, or else the one
/// that the file uses. Own if that leaves it open.
Library libraryOf(const Context& context, const Object& object);
/// The library of a result, from those of its operands.
Library joinedLibrary(std::span<const Object> operands);

/// Makes an Array of a node that has just been computed. Anything else stays as it is.
Object adopt(Context& context, const Object& object, Library library = Library::Own);

enum class Sharing : std::uint8_t {
    /// Consecutive elements, in their order.
    Run,
    /// Any other selection or order.
    Strided,
    /// Another shape, which is a copy unless the memory's layout allows a view.
    Reshaped,
};
/// `part`, which only views have made of `whole`, as an Array that shares its elements.
Object viewOf(Context& context, const Object& whole, Value part, Sharing sharing);

/// Whether `+=` changes it in place, as it does NumPy's arrays and PyTorch's tensors.
bool changesInPlace(const Context& context, const Object& object);
/// Gives every element of `target` the value in `value`, which is broadcast and converted.
void overwrite(Context& context, const Object& target, const Object& value);
/// The same for the result of arithmetic, which must not be of a wider kind than the target.
void update(Context& context, const Object& target, const Object& result);
/// `whole` with `values` at the row-major positions that `select` picks from a table of them.
Value withElements(Context& context, Value whole, const std::function<Value(Value)>& select,
                   Value values);

/// `value`, through which no derivative flows.
Value withoutGradient(Context& context, Value value);
/// Throws if a change that Tapewalk does not follow has left the object with the wrong contents.
void checkCurrent(const Object& object);

} // namespace tapewalk::language
