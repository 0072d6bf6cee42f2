// Pooling over the last axes; all axes before them are independent planes. Max pooling keeps no
// indices: its derivative finds the winners again from x.

#include "engine/ops/common_rules.h"
#include "engine/ops/sliding.h"
#include "engine/tensor/parallel.h"

#include <cmath>
#include <limits>

namespace tapewalk::ops {
namespace {

/// Calls visit(output, input) for each tap of each window of a plane, in the order of the taps.
template <typename Visit>
void forEachTap(const Sliding& sliding, const Visit& visit) {
    withStep(sliding.step(), [&](auto step) {
        for (Index tap = 0; tap < sliding.taps(); ++tap)
            sliding.forEachStretch(tap, 0, sliding.rows(), [=](Index out, Index in, Index count) {
// Rows are short, and wider vectors would leave most of each to a scalar tail.
#pragma omp simd simdlen(4)
                for (Index i = 0; i < count; ++i)
                    visit(out + i, in + i * step);
            });
    });
}

/// For each window, the position of its first greatest element, or of a NaN; −1 if it has none.
template <typename T>
auto findWinners(const Sliding& sliding, const T* x) {
    using Position = std::conditional_t<sizeof(T) == 4, std::int32_t, Index>;
    T* best = threadScratch<T>(Scratch::Partial, sliding.outputs());
    auto* winners = threadScratch<Position>(Scratch::Patches, sliding.outputs());
    std::fill_n(best, sliding.outputs(), -std::numeric_limits<T>::infinity());
    std::fill_n(winners, sliding.outputs(), -1);
    forEachTap(sliding, [=](Index out, Index in) {
        const T challenger = x[in], holder = best[out];
        const Position held = winners[out];
        const bool wins = (challenger > holder) | std::isnan(challenger) | (held < 0);
        best[out] = wins ? challenger : holder;
        winners[out] = wins ? static_cast<Position>(in) : held;
    });
    return winners;
}

/// The kernel of `Function`(sliding, result, first operand, last operand), plane by plane.
template <typename Function>
constexpr auto perPlane(Function) {
    return +[](const KernelRequest& request) {
        const Sliding sliding(request.attributes);
        const Index planes = elementCount(sliding.ending(request.result.shape, {}));
        const auto area = [=](const TensorType& type) {
            return type.size() / std::max<Index>(planes, 1);
        };
        const std::size_t last = request.operands.size() - 1;
        const Index out = area(request.result), a = area(request[0].type),
                    b = area(request[last].type);
        return withDenseOperands(
            request, visitFloat(request.result.dtype, [&]<typename T>(T) {
                return makeKernel([=](const Buffers& io) {
                    parallelFor(planes, 2 * sliding.outputs() * sliding.taps(),
                                [&](Index begin, Index end) {
                                    for (Index i = begin; i < end; ++i)
                                        Function{}(sliding, io.out<T>() + i * out,
                                                   io.in<T>(0) + i * a, io.in<T>(last) + i * b);
                                });
                });
            }));
    };
}

/// Fills in what the pooling ops have in common. `toInput` is for those that give x's shape.
template <bool toInput>
constexpr Op pooling(Op op) {
    op.shape = [](const Signature& s) {
        const Sliding sliding(s.attributes);
        return TensorType{s[0].dtype, sliding.ending(s[0].shape, toInput ? sliding.inputShape()
                                                                         : sliding.outputShape())};
    };
    op.batch = batchStacked;
    op.cost.flops = [](const KernelRequest& request) {
        const Sliding sliding(request.attributes);
        return saturatedProduct(
            elementCount(sliding.ending(request.result.shape, sliding.outputShape())),
            sliding.taps());
    };
    op.details = describeSliding;
    return op;
}

template <const Op& other>
Value swapLast(const Call& call, std::size_t operand, Value linear) {
    if (operand + 1 != call.arity())
        return {};
    return call.arity() == 1 ? emit(other, {linear}, call.attributes())
                             : emit(other, {call[0], linear}, call.attributes());
}

extern const Op poolRouting, poolSpreading;

/// The elements of d that lie where x has its winners.
constinit const Op poolPicking = pooling<false>({
    .name = "max_pool_pick",
    .kernel = perPlane([]<typename T>(const Sliding& sliding, T* y, const T* x, const T* d) {
        const auto* winners = findWinners(sliding, x);
        for (Index i = 0; i < sliding.outputs(); ++i)
            y[i] = winners[i] < 0 ? 0 : d[winners[i]];
    }),
    .jvp = symmetricInLast,
    .transpose = swapLast<poolRouting>,
});

/// Sends each element of d to the winner of its window of x.
constinit const Op poolRouting = pooling<true>({
    .name = "max_pool_route",
    .kernel = perPlane([]<typename T>(const Sliding& sliding, T* result, const T* x, const T* d) {
        const auto* winners = findWinners(sliding, x);
        std::fill_n(result, sliding.inputs(), T(0));
        for (Index i = 0; i < sliding.outputs(); ++i)
            if (winners[i] >= 0)
                result[winners[i]] += d[i];
    }),
    .jvp = symmetricInLast,
    .transpose = swapLast<poolPicking>,
});

Value poolTies(const Call& call);

constinit const Op maxPooling = pooling<false>({
    .name = "max_pool",
    .kernel = perPlane([]<typename T>(const Sliding& sliding, T* y, const T* x, const T*) {
        std::fill_n(y, sliding.outputs(), -std::numeric_limits<T>::infinity());
        forEachTap(sliding, [=](Index out, Index in) {
            const T challenger = x[in], holder = y[out];
            y[out] = (challenger > holder) | std::isnan(challenger) ? challenger : holder;
        });
    }),
    .jvp = [](const Call& call, std::size_t,
              Value dx) { return emit(poolPicking, {call[0], dx}, call.attributes()); },
    .kinks = poolTies,
});

constinit const Op averagePooling = pooling<false>({
    .name = "avg_pool",
    .kernel = perPlane([]<typename T>(const Sliding& sliding, T* y, const T* x, const T*) {
        std::fill_n(y, sliding.outputs(), T(0));
        forEachTap(sliding, [=](Index out, Index in) { y[out] += x[in]; });
        const auto taps = static_cast<T>(sliding.taps());
        std::transform(y, y + sliding.outputs(), y, [=](T total) { return total / taps; });
    }),
    .transpose = swapLast<poolSpreading>,
});

constinit const Op poolSpreading = pooling<true>({
    .name = "avg_pool_spread",
    .kernel = perPlane([]<typename T>(const Sliding& sliding, T* x, const T* y, const T*) {
        const T share = 1 / static_cast<T>(sliding.taps());
        std::fill_n(x, sliding.inputs(), T(0));
        forEachTap(sliding, [=](Index out, Index in) { x[in] += y[out] * share; });
    }),
    .transpose = swapLast<averagePooling>,
});

/// 1 at each element of x that shares the lead in one of its windows.
constinit const Op poolTying = pooling<true>({
    .name = "max_pool_ties",
    .kernel = perPlane([]<typename T>(const Sliding& sliding, T* tied, const T* x, const T*) {
        const auto* winners = findWinners(sliding, x);
        std::fill_n(tied, sliding.inputs(), T(0));
        forEachTap(sliding, [=](Index out, Index in) {
            if (in != winners[out] && x[in] == x[winners[out]])
                tied[in] = tied[winners[out]] = 1;
        });
    }),
});

Value poolTies(const Call& call) {
    return cast(emit(poolTying, {call[0]}, call.attributes()), DType::Bool);
}

} // namespace

Value maxPool(Value x, const Window& window) {
    return emit(maxPooling, {toFloat(x)}, Sliding("max_pool", x.shape(), window).attributes());
}

Value avgPool(Value x, const Window& window) {
    return emit(averagePooling, {toFloat(x)}, Sliding("avg_pool", x.shape(), window).attributes());
}

Family poolingOps() {
    return {&maxPooling, &averagePooling, &poolPicking, &poolRouting, &poolSpreading, &poolTying};
}

} // namespace tapewalk::ops
