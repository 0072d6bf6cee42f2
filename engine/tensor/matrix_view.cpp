#include "engine/tensor/matrix_view.h"

#include "engine/tensor/eigen.h"
#include "engine/tensor/runs.h"

namespace tapewalk {
namespace {

/// Transposes in registers, a square of `side` at a time.
template <typename T>
struct Squares {
    static constexpr Index side =
        std::min<Index>(Eigen::internal::packet_traits<T>::size, 32 / sizeof(T));
    using Side = typename Eigen::internal::find_best_packet<T, side>::type;

    /// Squares at the edges overlap their neighbours. Bands as deep as a cache line use whole lines
    /// on both sides.
    static void copy(const MatrixView<T>& from, T* to, Index stride, Index height, Index width) {
        constexpr Index band = 64 / sizeof(T);
        const T* const data = from.data;
        const Spacing columns = from.columns;
        for (Index top = 0; top < height; top += band) {
            for (Index left = 0; left < width; left += side) {
                const Index column = std::min(left, width - side);
                const T* starts[side];
#pragma GCC unroll 8
                for (Index j = 0; j < side; ++j)
                    starts[j] = data + columns[column + j];
                for (Index next = top; next < std::min(top + band, height); next += side) {
                    const Index row = std::min(next, height - side);
                    copySquare(starts, row, to + row * stride + column, stride);
                }
            }
        }
    }

    static void copySquare(const T* const* starts, Index row, T* to, Index stride) {
        Eigen::internal::PacketBlock<Side, side> square;
#pragma GCC unroll 8
        for (Index j = 0; j < side; ++j)
            square.packet[j] = Eigen::internal::ploadu<Side>(starts[j] + row);
        Eigen::internal::ptranspose(square);
#pragma GCC unroll 8
        for (Index i = 0; i < side; ++i)
            Eigen::internal::pstoreu(to + i * stride, square.packet[i]);
    }
};

} // namespace

template <typename T>
void MatrixView<T>::copyTo(T* to, Index stride, Index height, Index width) const {
    if (rows.adjacent() && std::min(height, width) >= Squares<T>::side)
        return Squares<T>::copy(*this, to, stride, height, width);
    for (Index row = 0; row < height; ++row) {
        const T* from = data + rows[row];
        if (columns.adjacent())
            copyRun(from, width, to + row * stride);
        else
            for (Index column = 0; column < width; ++column)
                to[row * stride + column] = from[columns[column]];
    }
}

template struct MatrixView<float>;
template struct MatrixView<double>;

} // namespace tapewalk
