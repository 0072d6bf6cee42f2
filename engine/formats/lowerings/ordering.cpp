#include "engine/formats/lowerings/ordering.h"

#include "engine/ops/ops.h"
#include "engine/ops/row_rules.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace tapewalk::lowerings {

namespace {

template <typename T>
void sortPositions(const Buffers& io, Index rows, Index length) {
    for (Index row = 0; row < rows; ++row) {
        const T* x = io.in<T>(0) + row * length;
        Index* positions = io.out<Index>() + row * length;
        std::iota(positions, positions + length, 0);
        // The position is part of the key, since a stable sort would allocate.
        std::ranges::sort(positions, positions + length, {}, [x](Index i) {
            const bool missing = std::isnan(static_cast<double>(x[i]));
            return std::tuple(missing, missing ? T() : x[i], i);
        });
    }
}

/// Along the last axis.
constinit const Op sortingPositions{
    .name = "argsort",
    .shape = [](const Signature& s) { return TensorType{DType::I64, s[0].shape}; },
    .kernel =
        [](const KernelRequest& request) {
            const Index length = request.result.shape.back();
            const Index rows = request.result.size() / std::max<Index>(length, 1);
            return ops::withDenseOperands(request,
                                          visitDType(request[0].type.dtype, [&]<typename T>(T) {
                                              return makeKernel([=](const Buffers& io) {
                                                  sortPositions<T>(io, rows, length);
                                              });
                                          }));
        },
    .batch = ops::batchAligned,
};

} // namespace

Value argsort(Value x, Index axis) {
    return ops::moveAxis(ops::emit(sortingPositions, {ops::moveAxis(x, axis, -1)}), -1, axis);
}

/// Each round doubles the length of the run that an element stands for (Hillis and Steele, 1986).
Value cumulative(Value x, Index axis, bool reversed, Value (*combine)(Value, Value)) {
    const Index size = x.shape()[axis];
    for (Index run = 1; run < size; run *= 2) {
        const Value earlier = ops::sliceAxis(x, axis, {0, size - run});
        const Value combined = combine(earlier, ops::sliceAxis(x, axis, {run, size - run}));
        const Value done = ops::sliceAxis(x, axis, {reversed ? size - run : 0, run});
        x = ops::concat(reversed ? std::vector{combined, done} : std::vector{done, combined}, axis);
    }
    return x;
}

} // namespace tapewalk::lowerings
