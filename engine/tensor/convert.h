#pragma once

#include "engine/tensor/shape.h"

#include <limits>
#include <type_traits>

namespace tapewalk {

/// One element in another dtype. A mask is "not zero". A float is cut towards zero to make an
/// integer; one out of range gives the nearest integer, and NaN gives 0.
template <typename To, typename From>
To convertElement(From x) {
    if constexpr (std::is_same_v<To, std::uint8_t>) {
        return x != 0;
    } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
        if (x >= From(0x1p63))
            return std::numeric_limits<To>::max();
        if (x > From(-0x1p63))
            return static_cast<To>(x);
        return x < 0 ? std::numeric_limits<To>::min() : 0;
    } else {
        return static_cast<To>(x);
    }
}

} // namespace tapewalk
