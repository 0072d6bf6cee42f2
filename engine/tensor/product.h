#pragma once

#include "engine/tensor/matrix_view.h"

namespace tapewalk {

/// result = left · right, or result += left · right, of sizes [rows × depth] and [depth × columns].
/// Along the depth, either both operands have listed offsets or neither has.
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

/// A vector unit does about this many multiplications in the time of one simple operation.
constexpr Index productsPerOperation = 8;

/// Uses every core if the product is large. The bits are the same on any number of them.
void multiply(const Product<float>& product);
void multiply(const Product<double>& product);

} // namespace tapewalk
