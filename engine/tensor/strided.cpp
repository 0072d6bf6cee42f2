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
                std::fill_n(to + done, length, from[offset]);
            });
        forEachRun(begin, count, [=](Index offset, Index done, Index length) {
            for (Index i = 0; i < length; ++i)
                to[done + i] = from[offset + i * step];
        });
    });
}

void Strided::gather(const void* strided, void* dense) const {
    parallelFor(m_size, 1, [&](Index begin, Index end) {
        gather(strided, begin, end - begin,
               static_cast<std::byte*>(dense) + begin * elementBytes());
    });
}

void Strided::scatter(const void* dense, void* strided) const {
    visitDType(m_dtype, [&]<typename T>(T) {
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
