#pragma once

// Numbers as people read them. Nothing here depends on the locale.

#include "engine/tensor/tensor.h"

namespace tapewalk {

/// Up to `digits` significant digits: "0.693147", "1e-09", "nan", "-inf". Never "-0".
std::string formatNumber(double value, int digits = 6);
/// The shortest text that reads back as the same number of `dtype`.
std::string formatExact(double value, DType dtype = DType::F64);
/// The same for the element at a row-major position. An integer keeps all of its 64 bits.
std::string formatExact(const Tensor& tensor, Index position);
/// "96 B", "1.5 KiB", "3.2 GiB".
std::string formatBytes(Index bytes);
/// "12", "3.4 k", "1.2 G".
std::string formatCount(double count);
/// A number; nested lists for up to `limit` elements; otherwise the shape, range and mean.
std::string formatTensor(const Tensor& tensor, Index limit = 12, int digits = 6);
/// "[1, 2]" for a row-major position; empty for a scalar.
std::string formatElement(Index position, const Shape& shape);

} // namespace tapewalk
