#pragma once

#include "engine/tensor/shape.h"

namespace tapewalk {

/// A matrix that is read in place, be it transposed, sliced or broadcast.
template <typename T>
struct MatrixView {
    const T* data = nullptr;
    Index rowStride = 0;
    Index columnStride = 1;

    MatrixView from(Index row, Index column) const {
        return {data + row * rowStride + column * columnStride, rowStride, columnStride};
    }
    MatrixView transposed() const { return {data, columnStride, rowStride}; }
};

/// result = left · right, or result += left · right, of sizes [rows × depth] and [depth × columns].
template <typename T>
struct Product {
    Index rows = 0;
    Index columns = 0;
    Index depth = 0;
    MatrixView<T> left;
    MatrixView<T> right;
    T* result = nullptr;
    Index resultStride = 0;
    bool accumulate = false;
};

/// Uses every core if the product is large. The bits are the same on any number of them.
void multiply(const Product<float>& product);
void multiply(const Product<double>& product);

} // namespace tapewalk
