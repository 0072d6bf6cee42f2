#pragma once

// What it takes to declare an elementwise op from one function of scalars.

#include "engine/ops/common_rules.h"
#include "engine/tensor/map_kernel.h"

namespace tapewalk::ops {

/// Fills in what all elementwise ops have in common.
constexpr Op elementwise(Op op) {
    op.elementwise = true;
    op.batch = batchAligned;
    op.cost.memoryBound = true;
    if (!op.shape)
        op.shape = broadcastOperands;
    if (op.promotion == Promotion::None)
        op.promotion = Promotion::Float;
    return op;
}

/// An elementwise op that Balanced stores. Burn stores a cast, and whatever a mask has chosen.
constexpr Op storedElementwise(Op op) {
    op = elementwise(op);
    op.cost.memoryBound = false;
    return op;
}

/// The request's operands, broadcast to its result.
std::vector<Strided> broadcastToResult(const KernelRequest& request);

template <typename Function, typename Out, typename... In>
Kernel mappingKernel(const KernelRequest& request, Index work = 1) {
    using Forms = Mapping<Function, Out, In...>;
    if (request.result.size() == 1)
        return {&Forms::scalar};
    return mapKernel(&Forms::block, request.result.dtype, broadcastToResult(request), work);
}

/// For a function whose operands all have the type T. A bool result makes a mask.
template <typename Function, typename T, typename... In>
Kernel uniformKernel(const KernelRequest& request, Index work) {
    if constexpr (!std::is_invocable_v<Function, In...>)
        return uniformKernel<Function, T, T, In...>(request, work);
    else if constexpr (std::is_same_v<std::invoke_result_t<Function, In...>, bool>)
        return mappingKernel<Function, std::uint8_t, In...>(request, work);
    else
        return mappingKernel<Function, T, In...>(request, work);
}

/// The kernel of a function of floats. `work` is its cost in simple operations.
template <Index work = 1, typename Function>
constexpr auto onFloats(Function) {
    return +[](const KernelRequest& request) {
        return visitFloat(request[0].type.dtype,
                          [&]<typename T>(T) { return uniformKernel<Function, T>(request, work); });
    };
}

/// The kernel of a function of floats or integers.
template <typename Function>
constexpr auto onNumbers(Function) {
    return +[](const KernelRequest& request) {
        return request[0].type.dtype == DType::I64 ? uniformKernel<Function, Index>(request, 1)
                                                   : onFloats(Function{})(request);
    };
}

/// An integer as unsigned, so that overflow wraps; a float as it is.
template <typename T>
constexpr auto wrapping(T x) {
    if constexpr (std::is_integral_v<T>)
        return static_cast<std::make_unsigned_t<T>>(x);
    else
        return x;
}

inline Value kinkAtZero(const Call& call) {
    return equal(call[0], 0.0);
}

} // namespace tapewalk::ops
