#include "ui/panels/tensor/digest.h"

#include "engine/tensor/error.h"

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {
namespace {

template <typename T>
void shrinkInto(TensorDigest& digest, const T* elements, Index count) {
    std::vector<Index> pixelOfColumn(digest.columns);
    for (Index column = 0; column < digest.columns; ++column)
        pixelOfColumn[column] = column * digest.width / digest.columns;
    for (Index row = 0; row < digest.rows; ++row) {
        double* line = &digest.pixels[row * digest.height / digest.rows * digest.width];
        const Index first = row * digest.columns;
        for (Index column = 0; column < std::min(digest.columns, count - first); ++column) {
            const auto value = static_cast<double>(elements[first + column]);
            double& pixel = line[pixelOfColumn[column]];
            if (std::isnan(value) || std::abs(value) > std::abs(pixel))
                pixel = value;
        }
    }
}

template <typename T>
void countInto(TensorDigest& digest, std::span<const T> elements, const Statistics& statistics) {
    const auto bins = static_cast<double>(digest.histogram.size());
    // Halved, so that the range cannot overflow.
    const double range = statistics.max / 2 - statistics.min / 2;
    for (const T element : elements)
        if (const auto value = static_cast<double>(element); std::isfinite(value)) {
            const double share = range > 0 ? (value / 2 - statistics.min / 2) / range : 0.5;
            ++digest.histogram[static_cast<std::size_t>(std::clamp(share * bins, 0.0, bins - 1))];
        }
}

} // namespace

TensorSlice TensorSlice::around(const Tensor& tensor, Index element) {
    const Shape& shape = tensor.shape();
    TensorSlice slice{tensor, 0, tensor.size(), 1};
    if (shape.size() >= 2) {
        slice.rows = shape[shape.size() - 2];
        slice.columns = shape.back();
    }
    if (tensor.size() == 0)
        slice.rows = slice.columns = 0;
    else
        slice.offset = element % tensor.size() / slice.size() * slice.size();
    return slice;
}

TensorDigest digestOf(const TensorSlice& slice, const Statistics& statistics,
                      const std::stop_token& stop) {
    TensorDigest digest{slice.rows, slice.columns};
    if (slice.size() == 0)
        return digest;
    if (slice.tensor.shape().size() == 1) {
        digest.columns = std::max(std::min<Index>(slice.size(), 32),
                                  static_cast<Index>(std::sqrt(slice.size())));
        digest.rows = (slice.size() + digest.columns - 1) / digest.columns;
    }
    digest.height = std::min(digest.rows, TensorDigest::longestSide);
    digest.width = std::min(digest.columns, TensorDigest::longestSide);
    digest.pixels.resize(digest.height * digest.width);
    visitDType(slice.tensor.dtype(), [&]<typename T>(T) {
        shrinkInto(digest, slice.tensor.data<T>() + slice.offset, slice.size());
        throwIfStopped(stop);
        countInto(digest, std::span(slice.tensor.data<T>(), slice.tensor.size()), statistics);
    });
    return digest;
}

} // namespace tapewalk::ui
