#pragma once

// Picking, repeating and padding.

#include "engine/graph/op.h"

namespace tapewalk::lowerings {

/// Throws Unsupported if that is too many positions to work out one by one while a file is read.
void checkTableSize(Index positions);
Error indicesMisfit(const Shape& indices, Value x);

/// For each element of `indices`, the element of x at the same place, but at that index on `axis`.
Value gatherElements(Value x, Value indices, Index axis);
Value flipped(Value x, const Axes& axes);
/// With a count for each axis.
Value tile(Value x, const Shape& repeats);
/// Zeroes what lies below, or above, a diagonal of the last two axes.
Value triangle(Value x, Index diagonal, bool upper);

/// Before and after each axis. A negative width cuts elements off.
using PadWidths = std::vector<std::pair<Index, Index>>;
Value padWith(Value x, PadWidths widths, Operand fill);
/// `mode` is "edge", "reflect" or "wrap".
Value padFromWithin(Value x, PadWidths widths, const std::string& mode);

} // namespace tapewalk::lowerings
