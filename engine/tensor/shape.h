#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tapewalk {

/// 64 bits on every target, so that a graph has the same sizes everywhere. On some targets it is
/// therefore not the type of std::ssize.
using Index = std::int64_t;
using Shape = std::vector<Index>;
using Axes = std::vector<Index>;
/// Distances between neighbours along each axis, in elements. They may be zero or negative.
using Strides = std::vector<Index>;

constexpr Index maxRank = 32;

enum class DType : std::uint8_t { F64, F32, I64, Bool };

constexpr bool isFloat(DType dtype) {
    return dtype == DType::F64 || dtype == DType::F32;
}

constexpr Index sizeOf(DType dtype) {
    return dtype == DType::Bool ? 1 : dtype == DType::F32 ? 4 : 8;
}

/// Calls `visitor` with a zero of the C++ type that stores `dtype`.
template <typename Visitor>
decltype(auto) visitDType(DType dtype, Visitor&& visitor) {
    if (dtype == DType::F64)
        return visitor(double{});
    if (dtype == DType::F32)
        return visitor(float{});
    if (dtype == DType::I64)
        return visitor(Index{});
    return visitor(std::uint8_t{});
}

/// As visitDType, where only a float can arrive.
template <typename Visitor>
decltype(auto) visitFloat(DType dtype, Visitor&& visitor) {
    return dtype == DType::F32 ? visitor(float{}) : visitor(double{});
}

Index elementCount(const Shape& shape);

struct TensorType {
    DType dtype = DType::F64;
    Shape shape;

    Index rank() const { return static_cast<Index>(shape.size()); }
    Index size() const { return elementCount(shape); }
    Index bytes() const { return size() * sizeOf(dtype); }
    bool operator==(const TensorType&) const = default;
};

/// Throws unless the sizes are non-negative, with at most 32 axes and 2^48 elements.
void checkShape(const Shape& shape);
/// NumPy's rule, or nothing if the shapes clash.
std::optional<Shape> broadcastShapes(const Shape& a, const Shape& b);
/// `axis` in [0, rank), where a negative one counts from the end. The error names `function`.
Index normalizeAxis(std::string_view function, Index axis, Index rank);
/// 0, 1, …, rank − 1.
Axes allAxes(Index rank);
/// values[order[0]], values[order[1]], …
std::vector<Index> permuted(const std::vector<Index>& values, const Axes& order);
Shape joined(Shape first, const Shape& second);

Strides denseStrides(const Shape& shape);
/// Whether the strides walk memory in row-major order without gaps.
bool isDense(const Shape& shape, const Strides& strides);
/// Strides that read an operand of `shape` as if it were broadcast to `target`.
Strides broadcastStrides(const Shape& shape, const Strides& strides, const Shape& target);
/// The coordinates of a row-major position.
std::vector<Index> coordinatesOf(Index position, const Shape& shape);
/// The position in `operand` that a broadcast sends to `position` in `result`.
Index broadcastPosition(Index position, const Shape& result, const Shape& operand);

std::string toString(DType dtype);
/// "[3×4]"; a scalar is "[]".
std::string toString(const Shape& shape);
/// "f32[3×4]"; a scalar is "f32".
std::string toString(const TensorType& type);

} // namespace tapewalk
