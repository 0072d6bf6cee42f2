#pragma once

// Elementwise kernels. An op supplies one function of scalars. From it come a scalar form and a
// vector loop over dense blocks; one driver, shared by all ops, feeds that loop whatever is
// broadcast or strided through small buffers that stay in the cache.

#include "engine/tensor/kernel.h"
#include "engine/tensor/strided.h"
#include "engine/tensor/vector_math.h"

#include <utility>

namespace tapewalk {

/// Maps `count` elements, a multiple of laneCount, of dense operands.
using BlockFunction = void (*)(void* result, const void* const* operands, Index count);

/// `operands`, at most three, are already broadcast to the result's shape. An element costs about
/// `work` simple operations.
Kernel mapKernel(BlockFunction block, DType result, std::vector<Strided> operands, Index work);

/// The two forms of `Function`, from elements of the types `In` to one of type `Out`.
template <typename Function, typename Out, typename... In>
class Mapping {
public:
    static void scalar(const void*, const Buffers& io) { scalar(io, Positions()); }
    static void block(void* result, const void* const* operands, Index count) {
        block(static_cast<Out*>(result), operands, count, Positions());
    }

private:
    using Positions = std::index_sequence_for<In...>;

    template <std::size_t... position>
    static void scalar(const Buffers& io, std::index_sequence<position...>) {
        *io.out<Out>() = static_cast<Out>(Function{}(*io.in<In>(position)...));
    }
    template <std::size_t... position>
    static void block(Out* result, const void* const* operands, Index count,
                      std::index_sequence<position...>) {
        loop(result, count, static_cast<const In*>(operands[position])...);
    }
    static void loop(Out* result, Index count, const In*... operands) {
        // A vector holds more masks than a group has, and what handles masks is exact anyway.
        constexpr bool masks = sizeof(Out) == 1 || ((sizeof(In) == 1) || ...);
        const Index lanes = masks ? count : laneCount;
        for (Index group = 0; group < count; group += lanes) {
#pragma omp simd
            for (Index lane = 0; lane < lanes; ++lane)
                result[group + lane] = static_cast<Out>(Function{}(operands[group + lane]...));
        }
    }
};

} // namespace tapewalk
