#pragma once

// Dense factorizations of one row-major n × n matrix. They allocate.

#include "engine/tensor/shape.h"

namespace tapewalk {

/// x = a⁻¹ b, where b and x are n × columns. A singular matrix gives infinities or NaN.
void solveSystem(const double* a, const double* b, Index n, Index columns, double* x);
/// The lower triangular l with l lᵀ = a, from a's lower triangle. All NaN if there is none.
void factorCholesky(const double* a, Index n, double* l);

struct LogDeterminant {
    double sign = 1;
    /// Of the determinant's absolute value.
    double logarithm = 0;
};
LogDeterminant logDeterminantOf(const double* a, Index n);

} // namespace tapewalk
