#pragma once

#include "engine/tensor/statistics.h"

#include <array>
#include <stop_token>

namespace tapewalk::ui {

/// The last two axes of a tensor, at fixed positions on the others.
struct TensorSlice {
    Tensor tensor;
    Index offset = 0;
    Index rows = 0;
    Index columns = 0;

    /// The slice that holds an element. A vector is one column.
    static TensorSlice around(const Tensor& tensor, Index element);
    Index size() const { return rows * columns; }
    Index position(Index row, Index column) const { return offset + row * columns + column; }
};

/// A slice shrunk to the size of a picture, and the histogram of its whole tensor.
struct TensorDigest {
    static constexpr Index longestSide = 256;

    /// The slice as it is pictured: a long vector is wrapped into rows.
    Index rows = 0;
    Index columns = 0;
    Index height = 0;
    Index width = 0;
    /// The element of largest magnitude under each pixel, so that no NaN or spike is lost.
    std::vector<double> pixels;
    /// Of the finite elements, from the least to the greatest.
    std::array<Index, 40> histogram{};
};

TensorDigest digestOf(const TensorSlice& slice, const Statistics& statistics,
                      const std::stop_token& stop = {});

} // namespace tapewalk::ui
