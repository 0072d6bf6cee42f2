#include "engine/tensor/factorization.h"

#include "engine/tensor/eigen.h"

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include <cmath>
#include <limits>

namespace tapewalk {

namespace {

using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::MatrixXd matrixAt(const double* elements, Index rows, Index columns) {
    return Eigen::Map<const RowMajorMatrix>(elements, rows, columns);
}

void store(const Eigen::MatrixXd& matrix, double* elements) {
    Eigen::Map<RowMajorMatrix>(elements, matrix.rows(), matrix.cols()) = matrix;
}

} // namespace

void solveSystem(const double* a, const double* b, Index n, Index columns, double* x) {
    if (n > 0 && columns > 0)
        store(matrixAt(a, n, n).partialPivLu().solve(matrixAt(b, n, columns)), x);
}

void factorCholesky(const double* a, Index n, double* l) {
    if (n == 0)
        return;
    const Eigen::LLT<Eigen::MatrixXd> factors(matrixAt(a, n, n));
    if (factors.info() == Eigen::Success)
        store(factors.matrixL(), l);
    else
        std::fill_n(l, n * n, std::numeric_limits<double>::quiet_NaN());
}

LogDeterminant logDeterminantOf(const double* a, Index n) {
    if (n == 0)
        return {};
    const Eigen::PartialPivLU<Eigen::MatrixXd> factors(matrixAt(a, n, n));
    LogDeterminant result{static_cast<double>(factors.permutationP().determinant())};
    for (Index i = 0; i < n; ++i) {
        const double pivot = factors.matrixLU()(i, i);
        result.sign *= (pivot > 0) - (pivot < 0);
        result.logarithm += std::log(std::abs(pivot));
    }
    return result;
}

} // namespace tapewalk
