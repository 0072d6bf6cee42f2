#pragma once

// Copying and filling a few vectors' worth of elements, where a call of memcpy, or a loop's scalar
// remainder, would cost more than the work. The last vector overlaps the one before it instead.

#include "engine/tensor/shape.h"

#include <algorithm>
#include <cstring>

namespace tapewalk {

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

} // namespace tapewalk
