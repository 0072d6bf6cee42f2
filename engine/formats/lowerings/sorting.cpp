#include "engine/formats/lowerings/sorting.h"

#include "engine/ops/common_rules.h"
#include "engine/ops/ops.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tapewalk::lowerings {

namespace {

template <typename T>
void sortRow(const T* x, Index* order, Index count, bool descending) {
    const auto less = [](T a, T b) { return a < b || (std::isnan(b) && !std::isnan(a)); };
    std::iota(order, order + count, Index{0});
    std::sort(order, order + count, [&](Index i, Index j) {
        const T first = x[descending ? j : i], second = x[descending ? i : j];
        return less(first, second) || (!less(second, first) && i < j);
    });
}

/// Along the last axis. Its integer says whether the order descends.
constinit const Op argsortOp{
    .name = "argsort",
    .shape = [](const Signature& call) { return TensorType{DType::I64, call[0].shape}; },
    .kernel =
        [](const KernelRequest& request) {
            const Index size = request.result.size(), count = request.result.shape.back();
            const bool descending = request.attributes.ints[0] != 0;
            return ops::withDenseOperands(
                request, visitDType(request[0].type.dtype, [&]<typename T>(T) {
                    return makeKernel([=](const Buffers& io) {
                        for (Index start = 0; start < size; start += count)
                            sortRow(io.in<T>(0) + start, io.out<Index>() + start, count,
                                    descending);
                    });
                }));
        },
    .batch = ops::batchStacked,
};

} // namespace

Value sortingOrder(Value x, Index axis, bool descending) {
    const Value rows = ops::moveAxis(x, axis, -1);
    return ops::moveAxis(ops::emit(argsortOp, {rows}, {{descending}}), -1, axis);
}

} // namespace tapewalk::lowerings
