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
    bool dense() const { return m_sizes.size() == 1 && m_strides[0] == 1; }
    /// Whether every element is the same one.
    bool uniform() const { return m_sizes.size() == 1 && m_strides[0] == 0; }
    /// In elements.
    Index offsetOf(Index position) const;

    /// Copies `count` elements, from row-major position `begin`, to the start of `dense`.
    void gather(const void* strided, Index begin, Index count, void* dense) const;
    /// All of them, on every core if they are many.
    void gather(const void* strided, void* dense) const;
    void scatter(const void* dense, void* strided) const;

private:
    bool transposed() const;
    template <typename Move>
    void forEachInTiles(const Move& move) const;
    template <typename Run>
    void forEachRun(Index begin, Index count, const Run& run) const;

    DType m_dtype = DType::F64;
    Index m_size = 0;
    Shape m_sizes;
    Strides m_strides;
};

} // namespace tapewalk
