#pragma once

#include "engine/tensor/error.h"
#include "engine/tensor/shape.h"

namespace tapewalk {

/// The most bytes that one object can have. On a 32-bit target, that is far less than an Index
/// holds.
constexpr Index maxObjectBytes = PTRDIFF_MAX;

/// `count` as the length of an array of T. Throws Error where a cast would give a smaller number.
template <typename T>
std::size_t arrayLength(Index count) {
    if (count > maxObjectBytes / Index{sizeof(T)})
        throw Error("this needs more memory than the program can address; use smaller sizes");
    return static_cast<std::size_t>(count);
}

} // namespace tapewalk
