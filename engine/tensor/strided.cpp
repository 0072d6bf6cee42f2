#include "engine/tensor/strided.h"

#include "engine/tensor/parallel.h"

#include <algorithm>
#include <cstring>

namespace tapewalk {
namespace {

/// Most runs are a few vectors long, and a call of memcpy would cost more than the copy.
template <typename T>
inline void copyRun(const T* from, Index count, T* to) {
    constexpr Index piece = 32 / sizeof(T);
    if (count < piece) {
        for (Index i = 0; i < piece - 1 && i < count; ++i)
            to[i] = from[i];
    } else if (count > 16 * piece) {
        std::memcpy(to, from, count * sizeof(T));
    } else {
        for (Index i = 0; i < count; i += piece) {
            const Index at = std::min(i, count - piece);
            std::memcpy(to + at, from + at, piece * sizeof(T));
        }
    }
}

template <typename T>
inline void fillRun(T value, Index count, T* to) {
    constexpr Index piece = 32 / sizeof(T);
    if (count < piece) {
        std::fill_n(to, count, value);
        return;
    }
    for (Index i = 0; i < count; i += piece)
        std::fill_n(to + std::min(i, count - piece), piece, value);
}

} // namespace

Strided::Strided(DType dtype, const Shape& shape, const Strides& strides)
    : m_dtype(dtype), m_size(elementCount(shape)) {
    for (std::size_t axis = 0; axis < shape.size() && m_size > 0; ++axis) {
        if (shape[axis] == 1)
            continue;
        if (!m_sizes.empty() && m_strides.back() == strides[axis] * shape[axis]) {
            m_sizes.back() *= shape[axis];
            m_strides.back() = strides[axis];
        } else {
            m_sizes.push_back(shape[axis]);
            m_strides.push_back(strides[axis]);
        }
    }
    if (m_sizes.empty()) {
        m_sizes = {1};
        m_strides = {1};
    }
}

Index Strided::offsetOf(Index position) const {
    Index offset = 0;
    for (auto axis = m_sizes.size() - 1; axis > 0; --axis) {
        offset += position % m_sizes[axis] * m_strides[axis];
        position /= m_sizes[axis];
    }
    return offset + position * m_strides[0];
}

/// Calls run(offset, done, length) for each stretch of the last axis.
template <typename Run>
void Strided::forEachRun(Index begin, Index count, const Run& run) const {
    const Index last = std::ssize(m_sizes) - 1, width = m_sizes[last], step = m_strides[last];
    if (last == 0)
        return run(begin * step, 0, count);
    Index at[maxRank];
    Index offset = 0, column = begin % width, rest = begin / width;
    for (Index axis = last - 1; axis >= 0; --axis) {
        at[axis] = rest % m_sizes[axis];
        rest /= m_sizes[axis];
        offset += at[axis] * m_strides[axis];
    }
    for (Index done = 0; done < count; column = 0) {
        const Index length = std::min(width - column, count - done);
        run(offset + column * step, done, length);
        done += length;
        for (Index axis = last - 1; axis >= 0; --axis) {
            offset += m_strides[axis];
            if (++at[axis] < m_sizes[axis])
                break;
            offset -= at[axis] * m_strides[axis];
            at[axis] = 0;
        }
    }
}

void Strided::gather(const void* strided, Index begin, Index count, void* dense) const {
    visitDType(m_dtype, [&]<typename T>(T) {
        const auto* from = static_cast<const T*>(strided);
        auto* to = static_cast<T*>(dense);
        const Index step = m_strides.back();
        if (step == 1)
            return forEachRun(begin, count, [=](Index offset, Index done, Index length) {
                copyRun(from + offset, length, to + done);
            });
        if (step == 0)
            return forEachRun(begin, count, [=](Index offset, Index done, Index length) {
                fillRun(from[offset], length, to + done);
            });
        forEachRun(begin, count, [=](Index offset, Index done, Index length) {
            for (Index i = 0; i < length; ++i)
                to[done + i] = from[offset + i * step];
        });
    });
}

bool Strided::transposed() const {
    return m_sizes.size() >= 2 && m_strides.end()[-2] == 1 && m_strides.back() > 1 &&
           m_size >= 4096;
}

/// Calls move(offset, position) for each element, in tiles that use whole cache lines on both
/// sides.
template <typename Move>
void Strided::forEachInTiles(const Move& move) const {
    constexpr Index depth = 64, width = 8;
    const Index rows = m_sizes.end()[-2], columns = m_sizes.back(), step = m_strides.back();
    const Index bands = (rows + depth - 1) / depth;
    parallelFor(m_size / (rows * columns) * bands, depth * columns, [&](Index begin, Index end) {
        for (Index band = begin; band < end; ++band) {
            const Index top = band % bands * depth, height = std::min(depth, rows - top);
            const Index first = (band / bands * rows + top) * columns, offset = offsetOf(first);
            for (Index left = 0; left < columns; left += width) {
                const Index across = std::min(width, columns - left);
                for (Index row = 0; row < height; ++row)
                    for (Index j = 0; j < width && j < across; ++j)
                        move(offset + row + (left + j) * step, first + row * columns + left + j);
            }
        }
    });
}

void Strided::gather(const void* strided, void* dense) const {
    if (transposed())
        return visitDType(m_dtype, [&]<typename T>(T) {
            forEachInTiles([from = static_cast<const T*>(strided), to = static_cast<T*>(dense)](
                               Index offset, Index position) { to[position] = from[offset]; });
        });
    parallelFor(m_size, 1, [&](Index begin, Index end) {
        gather(strided, begin, end - begin,
               static_cast<std::byte*>(dense) + begin * elementBytes());
    });
}

void Strided::scatter(const void* dense, void* strided) const {
    visitDType(m_dtype, [&]<typename T>(T) {
        if (transposed())
            return forEachInTiles([from = static_cast<const T*>(dense),
                                   to = static_cast<T*>(strided)](Index offset, Index position) {
                to[offset] = from[position];
            });
        parallelFor(m_size, 1, [&](Index begin, Index end) {
            const auto* from = static_cast<const T*>(dense) + begin;
            auto* to = static_cast<T*>(strided);
            const Index step = m_strides.back();
            forEachRun(begin, end - begin, [=](Index offset, Index done, Index length) {
                if (step == 1)
                    return copyRun(from + done, length, to + offset);
                for (Index i = 0; i < length; ++i)
                    to[offset + i * step] = from[done + i];
            });
        });
    });
}

} // namespace tapewalk
