#pragma once

#include "engine/tensor/shape.h"

namespace tapewalk {

/// Where the rows, or the columns, of a matrix lie: a stride apart, or else at listed offsets.
struct Spacing {
    Index stride = 0;
    const Index* listed = nullptr;

    Index operator[](Index i) const { return listed ? listed[i] : i * stride; }
    bool adjacent() const { return stride == 1; }
    Spacing from(Index i) const { return {stride, listed ? listed + i : nullptr}; }
};

/// A matrix that is read in place, be it transposed, sliced, broadcast or overlapping itself.
template <typename T>
struct MatrixView {
    const T* data = nullptr;
    Spacing rows;
    Spacing columns;

    const T* at(Index row, Index column) const { return data + rows[row] + columns[column]; }
    MatrixView from(Index row, Index column) const {
        return {data + row * rows.stride + column * columns.stride, rows.from(row),
                columns.from(column)};
    }
    MatrixView transposed() const { return {data, columns, rows}; }

    /// Copies its first [height × width] elements to rows that lie `stride` apart.
    void copyTo(T* to, Index stride, Index height, Index width) const;
};

extern template struct MatrixView<float>;
extern template struct MatrixView<double>;

} // namespace tapewalk
