#include "engine/tensor/statistics.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tapewalk {
namespace {

template <typename T>
Statistics summarize(const T* elements, Index count) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    double low = infinity, high = -infinity;
    Index nans = 0, finite = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(+ : nans, finite)
    for (Index i = 0; i < count; ++i) {
        const auto x = static_cast<double>(elements[i]);
        const bool counts = std::abs(x) < infinity;
        nans += std::isnan(x);
        finite += counts;
        low = counts && x < low ? x : low;
        high = counts && x > high ? x : high;
    }
    Statistics result{.nanCount = nans, .infinityCount = count - finite - nans};
    if (finite == 0)
        return result;

    // A power of two keeps the squares of vanishing and exploding gradients in range, exactly.
    const double largest = std::max({-low, high, std::numeric_limits<double>::min()});
    const double scale = std::ldexp(1.0, -std::ilogb(largest));
    double sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum, squares)
    for (Index i = 0; i < count; ++i) {
        const auto x = static_cast<double>(elements[i]);
        const double scaled = std::abs(x) < infinity ? x * scale : 0;
        sum += scaled;
        squares += scaled * scaled;
    }
    result.min = low;
    result.max = high;
    result.mean = sum / static_cast<double>(finite) / scale;
    result.norm = std::sqrt(squares) / scale;
    return result;
}

} // namespace

Statistics statisticsOf(const Tensor& tensor) {
    return visitDType(tensor.dtype(),
                      [&]<typename T>(T) { return summarize(tensor.data<T>(), tensor.size()); });
}

} // namespace tapewalk
