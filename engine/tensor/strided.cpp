#include "engine/tensor/strided.h"

#include "engine/tensor/matrix_view.h"
#include "engine/tensor/parallel.h"
#include "engine/tensor/runs.h"

namespace tapewalk {
namespace {

/// For rows of a few elements: a column at a time, in pieces that stay in the cache.
template <typename T>
void copyColumns(const T* from, Index down, Index across, Index rows, Index width, T* to) {
    for (Index top = 0; top < rows; top += 256) {
        const Index bottom = std::min(rows, top + 256);
        for (Index column = 0; column < width; ++column) {
#pragma GCC unroll 4
            for (Index row = top; row < bottom; ++row)
                to[row * width + column] = from[row * down + column * across];
        }
    }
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
    if (m_strides[0] == 0)
        m_period = m_size / m_sizes[0];
    if (m_sizes.size() == 1 && m_strides[0] == 1)
        m_order = Order::Dense;
    else if (isFloat(dtype) && m_sizes.size() >= 2 && m_strides.end()[-2] == 1 &&
             m_strides.back() > 1 && std::min(m_sizes.end()[-2], m_sizes.back()) >= 4)
        m_order = Order::Transposed;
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

/// Calls move(offset, done, rows, columns) for each run of whole rows of one matrix, and for each
/// part of a row.
template <typename Move>
void Strided::forEachMatrix(Index begin, Index count, const Move& move) const {
    const Index height = m_sizes.end()[-2], width = m_sizes.back();
    for (Index done = 0; done < count;) {
        const Index at = begin + done, columns = std::min(width - at % width, count - done);
        const Index rows =
            columns < width ? 1 : std::min((count - done) / width, height - at / width % height);
        move(offsetOf(at), done, rows, columns);
        done += rows * columns;
    }
}

void Strided::gather(const void* strided, Index begin, Index count, void* dense) const {
    if (m_order == Order::Transposed)
        return visitFloat(m_dtype, [&]<typename T>(T) {
            forEachMatrix(begin, count, [&](Index offset, Index done, Index rows, Index columns) {
                MatrixView<T>{static_cast<const T*>(strided) + offset, {1}, {m_strides.back()}}
                    .copyTo(static_cast<T*>(dense) + done, columns, rows, columns);
            });
        });
    visitDType(m_dtype, [&]<typename T>(T) {
        const auto* from = static_cast<const T*>(strided);
        auto* to = static_cast<T*>(dense);
        const Index step = m_strides.back();
        if (m_sizes.size() > 1 && m_sizes.back() < 8 && m_sizes.end()[-2] >= 16)
            return forEachMatrix(
                begin, count, [&](Index offset, Index done, Index rows, Index width) {
                    copyColumns(from + offset, m_strides.end()[-2], step, rows, width, to + done);
                });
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

void Strided::scatter(const void* dense, Index begin, Index count, void* strided) const {
    const Index step = m_strides.back();
    if (m_order == Order::Transposed)
        return visitFloat(m_dtype, [&]<typename T>(T) {
            forEachMatrix(begin, count, [&](Index offset, Index done, Index rows, Index columns) {
                MatrixView<T>{static_cast<const T*>(dense) + done, {1}, {columns}}.copyTo(
                    static_cast<T*>(strided) + offset, step, columns, rows);
            });
        });
    visitDType(m_dtype, [&]<typename T>(T) {
        const auto* from = static_cast<const T*>(dense);
        auto* to = static_cast<T*>(strided);
        forEachRun(begin, count, [=](Index offset, Index done, Index length) {
            if (step == 1)
                return copyRun(from + done, length, to + offset);
            for (Index i = 0; i < length; ++i)
                to[offset + i * step] = from[done + i];
        });
    });
}

/// Calls move(begin, count) for each thread's share.
template <typename Move>
void Strided::forEachBand(const Move& move) const {
    const Index length = band();
    parallelFor((m_size + length - 1) / length, length, [&](Index first, Index end) {
        move(first * length, std::min(m_size, end * length) - first * length);
    });
}

void Strided::gather(const void* strided, void* dense) const {
    forEachBand([&](Index begin, Index count) {
        gather(strided, begin, count, static_cast<std::byte*>(dense) + begin * elementBytes());
    });
}

void Strided::scatter(const void* dense, void* strided) const {
    forEachBand([&](Index begin, Index count) {
        scatter(static_cast<const std::byte*>(dense) + begin * elementBytes(), begin, count,
                strided);
    });
}

} // namespace tapewalk
