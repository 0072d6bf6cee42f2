#include "engine/tensor/row.h"

#include "engine/tensor/eigen.h"

#include <algorithm>
#include <limits>

namespace tapewalk {
namespace {

template <typename T>
using Lanes = Eigen::Array<T, laneCount, 1>;

template <typename T>
auto lanesAt(const T* x) {
    return Eigen::Map<const Lanes<T>>(x);
}

template <typename T, typename Group, typename Term>
inline T addUpShort(Index begin, Index end, const Group& group, const Term& term) {
    T total = 0;
    Index i = begin;
    if (end - begin >= laneCount) {
        Lanes<T> even = group(i), odd = Lanes<T>::Zero();
        for (i += laneCount; i + 2 * laneCount <= end; i += 2 * laneCount) {
            odd += group(i);
            even += group(i + laneCount);
        }
        if (i + laneCount <= end) {
            odd += group(i);
            i += laneCount;
        }
        total = (even + odd).sum();
    }
    for (; i < end; ++i)
        total += term(i);
    return total;
}

/// Σ term(i) over [begin, end), where group(i) gives laneCount terms at once. Long ranges are added
/// pairwise, so that f32 stays accurate.
template <typename T, typename Group, typename Term>
T addUp(Index begin, Index end, const Group& group, const Term& term) {
    constexpr Index piece = 2048;
    if (end - begin <= piece)
        return addUpShort<T>(begin, end, group, term);
    const Index middle = begin + ((end - begin) / piece + 1) / 2 * piece;
    return addUp<T>(begin, middle, group, term) + addUp<T>(middle, end, group, term);
}

/// The greatest of sign × x, times sign.
template <int sign, typename T>
T extreme(const T* x, Index count) {
    T best = -std::numeric_limits<T>::infinity();
    Index i = 0;
    bool poisoned = false;
    if (count >= laneCount) {
        Lanes<T> top = Lanes<T>::Constant(best), magnitude = Lanes<T>::Zero();
        for (; i + laneCount <= count; i += laneCount) {
            top = top.max(T(sign) * lanesAt(x + i));
            // A sum of magnitudes is NaN exactly when an element is.
            magnitude += lanesAt(x + i).abs();
        }
        best = top.maxCoeff();
        poisoned = std::isnan(magnitude.sum());
    }
    for (; i < count; ++i) {
        best = std::max(best, sign * x[i]);
        poisoned |= std::isnan(x[i]);
    }
    return poisoned ? std::numeric_limits<T>::quiet_NaN() : sign * best;
}

template <typename T>
inline void expGroup(const T* x, T top, T* terms) {
#pragma omp simd
    for (Index lane = 0; lane < laneCount; ++lane)
        terms[lane] = decayingExp(x[lane] - top);
}

} // namespace

template <typename T>
T Row<T>::sum(const T* x, Index count) {
    return addUp<T>(
        0, count, [=](Index i) { return lanesAt(x + i); }, [=](Index i) { return x[i]; });
}

template <typename T>
T Row<T>::dot(const T* x, const T* y, Index count) {
    return addUp<T>(
        0, count, [=](Index i) -> Lanes<T> { return lanesAt(x + i) * lanesAt(y + i); },
        [=](Index i) { return x[i] * y[i]; });
}

template <typename T>
T Row<T>::squaredDistance(const T* x, T centre, Index count) {
    return addUp<T>(
        0, count, [=](Index i) -> Lanes<T> { return (lanesAt(x + i) - centre).square(); },
        [=](Index i) { return (x[i] - centre) * (x[i] - centre); });
}

template <typename T>
T Row<T>::max(const T* x, Index count) {
    return extreme<1>(x, count);
}

template <typename T>
T Row<T>::min(const T* x, Index count) {
    return extreme<-1>(x, count);
}

template <typename T>
T Row<T>::sumOfExp(const T* x, T top, Index count, T* terms) {
    constexpr Index piece = 512;
    alignas(64) T staged[piece];
    double total = 0;
    for (Index begin = 0; begin < count; begin += piece) {
        const Index length = std::min(piece, count - begin), whole = length / laneCount * laneCount;
        T* out = terms ? terms + begin : staged;
        for (Index i = 0; i < whole; i += laneCount)
            expGroup(x + begin + i, top, out + i);
        if (whole < length) {
            T tail[laneCount];
            for (Index lane = 0; lane < laneCount; ++lane)
                tail[lane] = x[begin + std::min(whole + lane, length - 1)];
            expGroup(tail, top, tail);
            std::copy_n(tail, length - whole, out + whole);
        }
        total += sum(out, length);
    }
    return static_cast<T>(total);
}

template <typename T>
void Row<T>::sumRows(const T* x, Index rows, Index stride, Index count, T* result) {
    // Short runs of rows are added first, for accuracy, and so that the sums stay in registers.
    constexpr Index run = 64;
    std::fill_n(result, count, T(0));
    for (Index first = 0; first < rows; first += run) {
        const Index last = std::min(rows, first + run);
        Index i = 0;
        for (; i + laneCount <= count; i += laneCount) {
            Lanes<T> total = Lanes<T>::Zero();
            for (Index row = first; row < last; ++row)
                total += lanesAt(x + row * stride + i);
            Eigen::Map<Lanes<T>>(result + i) += total;
        }
        for (; i < count; ++i) {
            T total = 0;
            for (Index row = first; row < last; ++row)
                total += x[row * stride + i];
            result[i] += total;
        }
    }
}

template struct Row<float>;
template struct Row<double>;

} // namespace tapewalk
