// Matrix products on Eigen's packets, blocked as in Goto and van de Geijn (2008): a tile of the
// result stays in registers while a panel of the right operand streams from the cache. Eigen's own
// product allocates, cannot read a broadcast in place, and blocks by the thread count. Here each
// element is summed in an order that only the depth decides.

#include "engine/tensor/product.h"

#include "engine/tensor/eigen.h"
#include "engine/tensor/parallel.h"
#include "engine/tensor/row.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace tapewalk {
namespace {

namespace packets = Eigen::internal;

constexpr Index tileRows = 6;
constexpr Index blockRows = 44 * tileRows;
constexpr Index blockDepth = 256;

template <typename T>
struct Multiplier {
    using Packet = typename packets::packet_traits<T>::type;
    static constexpr Index width = packets::packet_traits<T>::size;
    /// AVX-512 has registers for a tile of 6 × 4 packets, and other targets for 6 × 2.
    static constexpr Index tilePackets = sizeof(Packet) == 64 ? 4 : 2;
    static constexpr Index tileColumns = tilePackets * width;

    /// `tile.right` has whole packets in each row; the result may be narrower.
    template <int rows, int across>
    static void multiplyTile(const Product<T>& tile) {
        Packet sums[rows][across];
#pragma GCC unroll 32
        for (int i = 0; i < rows * across; ++i)
            sums[i / across][i % across] = packets::pset1<Packet>(0);
        const T* left = tile.left.data;
        const T* right = tile.right.data;
        for (Index k = tile.depth; k > 0; --k) {
            Packet row[across];
#pragma GCC unroll 4
            for (int j = 0; j < across; ++j)
                row[j] = packets::ploadu<Packet>(right + j * width);
#pragma GCC unroll 6
            for (int i = 0; i < rows; ++i) {
                const auto factor = packets::pset1<Packet>(left[i * tile.left.rowStride]);
#pragma GCC unroll 4
                for (int j = 0; j < across; ++j)
                    sums[i][j] = packets::pmadd(factor, row[j], sums[i][j]);
            }
            left += tile.left.columnStride;
            right += tile.right.rowStride;
        }
        T* const result = tile.result;
        const Index stride = tile.resultStride;
        const bool accumulate = tile.accumulate;
#pragma GCC unroll 32
        for (int i = 0; i < rows * across; ++i) {
            T* out = result + i / across * stride + i % across * width;
            const Packet sum = sums[i / across][i % across];
            packets::pstoreu(out,
                             accumulate ? packets::padd(packets::ploadu<Packet>(out), sum) : sum);
        }
    }

    template <int... shape>
    static constexpr auto tileTable(std::integer_sequence<int, shape...>) {
        return std::array{&multiplyTile<shape / tilePackets + 1, shape % tilePackets + 1>...};
    }

    static void multiplyAnyTile(const Product<T>& tile) {
        static constexpr auto table =
            tileTable(std::make_integer_sequence<int, tileRows * tilePackets>());
        const auto function = table[(tile.rows - 1) * tilePackets + (tile.columns - 1) / width];
        if (tile.columns % width == 0)
            return function(tile);
        alignas(64) T staged[tileRows * tileColumns];
        Product<T> padded = tile;
        padded.result = staged;
        padded.resultStride = tileColumns;
        padded.accumulate = false;
        function(padded);
        for (Index i = 0; i < tile.rows; ++i) {
            T* out = tile.result + i * tile.resultStride;
            const T* sums = staged + i * tileColumns;
            for (Index j = 0; j < tile.columns; ++j)
                out[j] = tile.accumulate ? out[j] + sums[j] : sums[j];
        }
    }

    /// Copies a square of `side` whose columns are adjacent in memory to one whose rows are.
    static constexpr Index side = std::min<Index>(width, 32 / sizeof(T));
    static void transposeSquare(MatrixView<T> from, T* to, Index stride) {
        using Side = typename packets::find_best_packet<T, side>::type;
        packets::PacketBlock<Side, side> square;
#pragma GCC unroll 8
        for (Index j = 0; j < side; ++j)
            square.packet[j] = packets::ploadu<Side>(from.data + j * from.columnStride);
        packets::ptranspose(square);
#pragma GCC unroll 8
        for (Index k = 0; k < side; ++k)
            packets::pstoreu(to + k * stride, square.packet[k]);
    }

    /// A copy of [rows × columns] in `panel`, with each row padded by zeros to `stride`.
    static MatrixView<T> pack(MatrixView<T> from, Index rows, Index columns, T* panel,
                              Index stride) {
        if (columns % width != 0)
            for (Index k = 0; k < rows; ++k)
                packets::pstoreu(panel + k * stride + columns / width * width,
                                 packets::pset1<Packet>(0));
        Index doneRows = 0, doneColumns = 0;
        if (from.columnStride == 1) {
            doneRows = rows;
            doneColumns = columns / width * width;
            for (Index k = 0; k < rows; ++k)
                for (Index j = 0; j < doneColumns; j += width)
                    packets::pstoreu(panel + k * stride + j,
                                     packets::ploadu<Packet>(from.from(k, j).data));
        } else if (from.rowStride == 1) {
            doneRows = rows / side * side;
            doneColumns = columns / side * side;
            for (Index j = 0; j < doneColumns; j += side)
                for (Index k = 0; k < doneRows; k += side)
                    transposeSquare(from.from(k, j), panel + k * stride + j, stride);
        }
        for (Index k = doneColumns == columns ? doneRows : 0; k < rows; ++k)
            for (Index j = k < doneRows ? doneColumns : 0; j < columns; ++j)
                panel[k * stride + j] = *from.from(k, j).data;
        return {panel, stride, 1};
    }

    static Index wholePackets(Index count) { return (count + width - 1) / width * width; }

    /// At most blockRows rows and blockDepth deep.
    static void multiplyBlock(Product<T> block) {
        // A transposed left operand whose columns lie far apart would crowd a few sets of the
        // cache.
        if (block.left.columnStride * Index{sizeof(T)} >= 1024 && block.columns > tileColumns) {
            constexpr Index stride = (blockRows / width + 1) * width;
            T* panel = threadScratch<T>(Scratch::LeftPanel, blockDepth * stride);
            block.left =
                pack(block.left.transposed(), block.depth, block.rows, panel, stride).transposed();
        }
        // The right operand is read in place if it is small, or if its rows spread over the cache.
        const Index rowBytes = std::abs(block.right.rowStride) * Index{sizeof(T)};
        const bool near =
            rowBytes * block.depth <= 32768 || (rowBytes < 2048 && rowBytes % 128 == 64);
        for (Index column = 0; column < block.columns; column += tileColumns) {
            Product<T> tile = block;
            tile.columns = std::min(tileColumns, block.columns - column);
            tile.right = block.right.from(0, column);
            if (tile.right.columnStride != 1 || tile.columns % width != 0 ||
                (!near && block.rows > 2 * tileRows))
                tile.right = pack(tile.right, block.depth, tile.columns,
                                  threadScratch<T>(Scratch::RightPanel, blockDepth * tileColumns),
                                  wholePackets(tile.columns));
            for (Index row = 0; row < block.rows; row += tile.rows) {
                // Two tiles of four rows keep the multipliers busier than one of six and one of
                // two.
                const Index rest = block.rows - row;
                tile.rows = rest > tileRows && rest <= tileRows + 2 ? 4 : std::min(tileRows, rest);
                tile.left = block.left.from(row, 0);
                tile.result = block.result + row * block.resultStride + column;
                multiplyAnyTile(tile);
            }
        }
    }

    static Product<T> part(Product<T> whole, Index row, Index rows, Index column, Index columns) {
        whole.rows = std::min(rows, whole.rows - row);
        whole.columns = std::min(columns, whole.columns - column);
        whole.left = whole.left.from(row, 0);
        whole.right = whole.right.from(0, column);
        whole.result += row * whole.resultStride + column;
        return whole;
    }

    static void multiplyHere(const Product<T>& product) {
        for (Index row = 0; row < product.rows; row += blockRows) {
            for (Index k = 0; k == 0 || k < product.depth; k += blockDepth) {
                Product<T> block = part(product, row, blockRows, 0, product.columns);
                block.depth = std::min(blockDepth, product.depth - k);
                block.left = block.left.from(0, k);
                block.right = block.right.from(k, 0);
                block.accumulate = product.accumulate || k > 0;
                multiplyBlock(block);
            }
        }
    }

    static void multiplyByDots(const Product<T>& p) {
        parallelFor(p.rows * p.columns, p.depth, [&](Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                const Index row = p.rows == 1 ? 0 : i, column = i - row;
                T& out = p.result[row * p.resultStride + column];
                const T sum =
                    Row<T>::dot(p.left.from(row, 0).data, p.right.from(0, column).data, p.depth);
                out = p.accumulate ? out + sum : sum;
            }
        });
    }

    static void multiply(const Product<T>& p) {
        if ((p.rows == 1 || p.columns == 1) && p.left.columnStride == 1 && p.right.rowStride == 1)
            return multiplyByDots(p);
        if (p.columns == 1 && p.rows > 1 && p.resultStride == 1)
            return multiply({1, p.rows, p.depth, p.right.transposed(), p.left.transposed(),
                             p.result, p.rows, p.accumulate});
        // A vector unit does about this many multiplications in the time of one simple operation.
        constexpr Index speedup = 8;
        if (p.columns >= p.rows && p.columns >= 2 * tileColumns)
            return parallelFor((p.columns + tileColumns - 1) / tileColumns,
                               tileColumns * p.rows * p.depth / speedup,
                               [&](Index begin, Index end) {
                                   multiplyHere(part(p, 0, p.rows, begin * tileColumns,
                                                     (end - begin) * tileColumns));
                               });
        parallelFor(p.rows, p.columns * p.depth / speedup, [&](Index begin, Index end) {
            multiplyHere(part(p, begin, end - begin, 0, p.columns));
        });
    }
};

} // namespace

void multiply(const Product<float>& product) {
    Multiplier<float>::multiply(product);
}

void multiply(const Product<double>& product) {
    Multiplier<double>::multiply(product);
}

} // namespace tapewalk
