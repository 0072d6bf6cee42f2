#pragma once

// Copying and filling a few vectors' worth of elements, where a call of memcpy, or a loop's scalar
// remainder, would cost more than the work. The last vector overlaps the one before it instead.

#include "engine/tensor/shape.h"

#include <algorithm>
#include <cstring>

namespace tapewalk {

template <Index bytes, typename T>
inline void copyPieces(const T* from, Index count, T* to) {
    constexpr Index piece = bytes / sizeof(T);
    for (Index i = 0; i < count; i += piece) {
        const Index at = std::min(i, count - piece);
        std::memcpy(to + at, from + at, bytes);
    }
}

template <typename T>
inline void copyRun(const T* from, Index count, T* to) {
    const Index bytes = count * Index{sizeof(T)};
    if (bytes > 1024)
        std::memcpy(to, from, bytes);
    else if (bytes >= 64)
        copyPieces<64>(from, count, to);
    else if (bytes >= 32)
        copyPieces<32>(from, count, to);
    else if (bytes >= 16)
        copyPieces<16>(from, count, to);
    else
        copyPieces<sizeof(T)>(from, count, to);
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
