#pragma once

// Elements as files store them, which is in more types than tensors have.

#include "engine/tensor/tensor.h"

#include <bit>

namespace tapewalk {

struct StoredType {
    enum class Kind : std::uint8_t { Float, BrainFloat, Signed, Unsigned, Bool };

    Kind kind = Kind::Float;
    /// Of one element: 1, 2, 4 or 8, and for a float at least 2.
    Index bytes = 4;
    std::endian order = std::endian::little;

    /// The dtype that holds every such element: halves widen to f32, and integers to 64 bits.
    DType dtype() const;
};

/// Throws unless `bytes` holds exactly the elements of `shape`.
Tensor decodeElements(StoredType stored, const Shape& shape, std::string_view bytes);

} // namespace tapewalk
