#pragma once

// Convolutions and pooling, over inputs of the form [N, C, …]. Each list of a window is complete.

#include "engine/ops/networks.h"

namespace tapewalk::lowerings {

Shape spatialShape(Value x);
/// How many elements a window spans.
Index reachOf(const ops::Window& window, std::size_t axis);

/// The padding that ceil_mode adds after each axis, so that a last, partial window fits. A window
/// that would start in the padding does not count.
Shape overhangOf(Value x, const ops::Window& window);
ops::Window withOverhang(ops::Window window, const Shape& overhang);
/// The overhang never counts among the elements that are averaged.
Value averagePool(Value x, ops::Window window, const Shape& overhang, bool countsPadding);
/// The result has the spatial `sizes`, which decide the padding after each axis.
Value transposedConvolution(Value x, Value weights, Value bias, ops::Window window, Index groups,
                            const Shape& sizes);

} // namespace tapewalk::lowerings
