#pragma once

#include "engine/tensor/shape.h"

namespace tapewalk {

/// Moves elements between strided memory and row-major order. Axes that are adjacent in memory are
/// merged when it is made, so that most copies are a few long runs.
class Strided {
public:
    Strided() = default;
    Strided(DType dtype, const Shape& shape, const Strides& strides);

    Index size() const { return m_size; }
    Index elementBytes() const { return sizeOf(m_dtype); }
    Index bytes() const { return m_size * elementBytes(); }
    bool dense() const { return m_order == Order::Dense; }
    /// How many elements are best moved at once: for a transposed matrix, a cache line of rows.
    Index band() const { return m_order == Order::Transposed ? 16 * m_sizes.back() : 1; }
    /// Whether it is broadcast so that positions `count` apart always hold the same element.
    bool repeatsEvery(Index count) const { return m_period > 0 && count % m_period == 0; }
    /// In elements.
    Index offsetOf(Index position) const;

    /// Copies `count` elements, from row-major position `begin`, to the start of `dense`.
    void gather(const void* strided, Index begin, Index count, void* dense) const;
    void scatter(const void* dense, Index begin, Index count, void* strided) const;
    /// All of them, on every core if they are many.
    void gather(const void* strided, void* dense) const;
    void scatter(const void* dense, void* strided) const;

private:
    enum class Order : std::uint8_t { Dense, Transposed, Other };

    template <typename Move>
    void forEachBand(const Move& move) const;
    template <typename Move>
    void forEachMatrix(Index begin, Index count, const Move& move) const;
    template <typename Run>
    void forEachRun(Index begin, Index count, const Run& run) const;

    DType m_dtype = DType::F64;
    Order m_order = Order::Other;
    Index m_size = 0;
    Index m_period = 0;
    Shape m_sizes;
    Strides m_strides;
};

} // namespace tapewalk
