#pragma once

#include "engine/tensor/shape.h"

namespace tapewalk {

/// Vectorised work on `count` adjacent floats. The order of additions depends on the count alone,
/// never on alignment, so a recomputed value has the bits of the first.
template <typename T>
struct Row {
    static T sum(const T* x, Index count);
    static T dot(const T* x, const T* y, Index count);
    /// Σ (x − centre)²
    static T squaredDistance(const T* x, T centre, Index count);
    /// NaN if any element is. −∞ or ∞ if there are none.
    static T max(const T* x, Index count);
    static T min(const T* x, Index count);
    /// Σ exp(x − top), where no element exceeds `top`. The terms go to `terms`, unless it is null.
    static T sumOfExp(const T* x, T top, Index count, T* terms);
    /// Adds up `rows` rows of `count` elements that lie `stride` apart.
    static void sumRows(const T* x, Index rows, Index stride, Index count, T* result);
};

extern template struct Row<float>;
extern template struct Row<double>;

} // namespace tapewalk
