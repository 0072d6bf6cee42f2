#pragma once

// Leaves that make their elements from their attributes, whose `ints` hold a dtype, one integer,
// and then the shape.

#include "engine/ops/common_rules.h"
#include "engine/tensor/convert.h"
#include "engine/tensor/parallel.h"

namespace tapewalk::ops {

Value generate(GraphBuilder& builder, const Op& op, const TensorType& type, Index integer,
               double real = 0);

inline TensorType generatedType(const Signature& signature) {
    const auto& ints = signature.attributes.ints;
    return {DType(ints[0]), {ints.begin() + 2, ints.end()}};
}

inline Index generatorInteger(const Attributes& attributes) {
    return attributes.ints[1];
}

/// The kernel of `Function`(position, count, integer, real).
template <typename Function>
constexpr auto generator(Function) {
    return +[](const KernelRequest& request) {
        const Index count = request.result.size(), integer = generatorInteger(request.attributes);
        const double real = request.attributes.real;
        return visitDType(request.result.dtype, [&]<typename T>(T) {
            return makeKernel([=](const Buffers& io) {
                parallelFor(count, 4, [&](Index begin, Index end) {
                    for (Index i = begin; i < end; ++i)
                        io.out<T>()[i] = convertElement<T>(Function{}(i, count, integer, real));
                });
            });
        });
    };
}

} // namespace tapewalk::ops
