// Pooling over the last axes; all axes before them are independent planes. Max pooling keeps no
// indices: its derivative finds the winners again from x.

#include "engine/ops/common_rules.h"
#include "engine/ops/sliding.h"
#include "engine/tensor/matrix_view.h"
#include "engine/tensor/parallel.h"
#include "engine/tensor/vector_math.h"

#include <cmath>
#include <limits>
#include <numeric>

namespace tapewalk::ops {
namespace {

/// One plane, or `lanes` of them interleaved: the rows of a small plane are too short for vectors.
struct Planes {
    const Sliding& sliding;
    Index lanes;

    Index inputs() const { return sliding.inputs() * lanes; }
    Index outputs() const { return sliding.outputs() * lanes; }
};

/// Calls visit(output, input) for each tap of each window, in the order of the taps.
template <typename Visit>
void forEachTap(const Planes& planes, const Visit& visit) {
    const Sliding& sliding = planes.sliding;
    const auto forEachStretch = [&](const auto& visitStretch) {
        for (Index tap = 0; tap < sliding.taps(); ++tap)
            sliding.forEachStretch(tap, 0, sliding.rows(), visitStretch);
    };
    if (planes.lanes == laneCount)
        return forEachStretch([=, step = sliding.step()](Index out, Index in, Index count) {
            for (Index i = 0; i < count; ++i) {
#pragma omp simd
                for (Index lane = 0; lane < laneCount; ++lane)
                    visit((out + i) * laneCount + lane, (in + i * step) * laneCount + lane);
            }
        });
    withStep(sliding.step(), [&](auto step) {
        forEachStretch([=](Index out, Index in, Index count) {
// Wider vectors would leave much of each row to a scalar tail.
#pragma omp simd simdlen(4)
            for (Index i = 0; i < count; ++i)
                visit(out + i, in + i * step);
        });
    });
}

/// For each window, the position of its first greatest element, or of a NaN; −1 if it has none.
template <typename T>
auto findWinners(const Planes& planes, const T* x) {
    using Position = std::conditional_t<sizeof(T) == 4, std::int32_t, Index>;
    T* best = threadScratch<T>(Scratch::Partial, planes.outputs());
    auto* winners = threadScratch<Position>(Scratch::Patches, planes.outputs());
    std::fill_n(best, planes.outputs(), -std::numeric_limits<T>::infinity());
    std::fill_n(winners, planes.outputs(), -1);
    forEachTap(planes, [=](Index out, Index in) {
        const T challenger = x[in], holder = best[out];
        const Position held = winners[out];
        const bool wins = (challenger > holder) | std::isnan(challenger) | (held < 0);
        best[out] = wins ? challenger : holder;
        winners[out] = wins ? static_cast<Position>(in) : held;
    });
    return winners;
}

template <typename T>
struct PlaneDriver {
    void (*function)(const Planes&, T* result, const T* first, const T* last);
    Sliding sliding;
    Index planes;
    /// The areas of a plane of each operand, and of the result.
    std::vector<Index> areas;

    void operator()(const Buffers& io) const {
        constexpr Index largestInterleaved = 4096;
        const bool small = std::max(sliding.inputs(), sliding.outputs()) <= largestInterleaved;
        const Index lanes = small && planes >= laneCount / 2 ? laneCount : 1;
        const std::size_t last = areas.size() - 2;
        parallelFor((planes + lanes - 1) / lanes, lanes * sliding.outputs() * sliding.taps(),
                    [&](Index begin, Index end) {
                        for (Index i = begin * lanes; i < end * lanes; i += lanes) {
                            if (lanes > 1)
                                runInterleaved(io, i, std::min(lanes, planes - i));
                            else
                                function({sliding, 1}, io.out<T>() + i * areas.back(),
                                         io.in<T>(0) + i * areas[0],
                                         io.in<T>(last) + i * areas[last]);
                        }
                    });
    }

    void runInterleaved(const Buffers& io, Index first, Index count) const {
        const Index total = std::reduce(areas.begin(), areas.end()) * laneCount;
        T* const staged = threadScratch<T>(Scratch::Staged, total);
        if (count < laneCount)
            std::fill_n(staged, total, T(0));
        T *operand = staged, *next = staged;
        for (std::size_t i = 0; i + 1 < areas.size(); ++i) {
            operand = std::exchange(next, next + areas[i] * laneCount);
            MatrixView<T>{io.in<T>(i) + first * areas[i], {1}, {areas[i]}}.copyTo(
                operand, laneCount, areas[i], count);
        }
        function({sliding, laneCount}, next, staged, operand);
        const Index area = areas.back();
        MatrixView<T>{next, {1}, {laneCount}}.copyTo(io.out<T>() + first * area, area, count, area);
    }
};

/// The kernel of `Function`(planes, result, first operand, last operand).
template <typename Function>
constexpr auto perPlane(Function) {
    return +[](const KernelRequest& request) {
        const Sliding sliding(request.attributes);
        const Index planes = elementCount(sliding.ending(request.result.shape, {}));
        std::vector<Index> areas;
        for (const auto& operand : request.operands)
            areas.push_back(operand.type.size() / std::max<Index>(planes, 1));
        areas.push_back(request.result.size() / std::max<Index>(planes, 1));
        return withDenseOperands(request, visitFloat(request.result.dtype, [&]<typename T>(T) {
                                     return makeKernel(
                                         PlaneDriver<T>{Function{}, sliding, planes, areas});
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
    op.named = namedSliding;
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
    .pattern = Op::Pattern::Pooling,
    .kernel = perPlane([]<typename T>(const Planes& planes, T* y, const T* x, const T* d) {
        const auto* winners = findWinners(planes, x);
        for (Index i = 0; i < planes.outputs(); ++i)
            y[i] = winners[i] < 0 ? 0 : d[winners[i]];
    }),
    .jvp = symmetricInLast,
    .transpose = swapLast<poolRouting>,
});

/// Sends each element of d to the winner of its window of x.
constinit const Op poolRouting = pooling<true>({
    .name = "max_pool_route",
    .pattern = Op::Pattern::Pooling,
    .kernel = perPlane([]<typename T>(const Planes& planes, T* result, const T* x, const T* d) {
        const auto* winners = findWinners(planes, x);
        std::fill_n(result, planes.inputs(), T(0));
        for (Index i = 0; i < planes.outputs(); ++i)
            if (winners[i] >= 0)
                result[winners[i]] += d[i];
    }),
    .jvp = symmetricInLast,
    .transpose = swapLast<poolPicking>,
});

Value poolTies(const Call& call);

constinit const Op maxPooling = pooling<false>({
    .name = "max_pool",
    .pattern = Op::Pattern::Pooling,
    .kernel = perPlane([]<typename T>(const Planes& planes, T* y, const T* x, const T*) {
        std::fill_n(y, planes.outputs(), -std::numeric_limits<T>::infinity());
        forEachTap(planes, [=](Index out, Index in) {
            const T challenger = x[in], holder = y[out];
            y[out] = ((challenger > holder) | std::isnan(challenger)) ? challenger : holder;
        });
    }),
    .jvp = [](const Call& call, std::size_t,
              Value dx) { return emit(poolPicking, {call[0], dx}, call.attributes()); },
    .kinks = poolTies,
});

constinit const Op averagePooling = pooling<false>({
    .name = "avg_pool",
    .pattern = Op::Pattern::Pooling,
    .kernel = perPlane([]<typename T>(const Planes& planes, T* y, const T* x, const T*) {
        std::fill_n(y, planes.outputs(), T(0));
        forEachTap(planes, [=](Index out, Index in) { y[out] += x[in]; });
        const auto taps = static_cast<T>(planes.sliding.taps());
        std::transform(y, y + planes.outputs(), y, [=](T total) { return total / taps; });
    }),
    .transpose = swapLast<poolSpreading>,
});

constinit const Op poolSpreading = pooling<true>({
    .name = "avg_pool_spread",
    .kernel = perPlane([]<typename T>(const Planes& planes, T* x, const T* y, const T*) {
        const T share = 1 / static_cast<T>(planes.sliding.taps());
        std::fill_n(x, planes.inputs(), T(0));
        forEachTap(planes, [=](Index out, Index in) { x[in] += y[out] * share; });
    }),
    .transpose = swapLast<averagePooling>,
});

/// 1 at each element of x that shares the lead in one of its windows.
constinit const Op poolTying = pooling<true>({
    .name = "max_pool_ties",
    .kernel = perPlane([]<typename T>(const Planes& planes, T* tied, const T* x, const T*) {
        const auto* winners = findWinners(planes, x);
        std::fill_n(tied, planes.inputs(), T(0));
        forEachTap(planes, [=](Index out, Index in) {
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
