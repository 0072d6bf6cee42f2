#pragma once

// Ops that work along some axes. Their `ints` hold keepdims and then those axes, sorted and counted
// from the end, so that batching leaves them as they are. Their kernels see dense rows: operands
// that are laid out otherwise go through the workspace.

#include "engine/ops/common_rules.h"
#include "engine/tensor/parallel.h"
#include "engine/tensor/row.h"

namespace tapewalk::ops {

Attributes alongAxes(std::string_view function, Index rank, const Over& over, double real = 0);
/// The attributes' axes, counted from the end.
Axes axesOf(const Attributes& attributes);
/// What a call runs over, for another op of its rule.
Over sameAxes(const Call& call);
Over sameAxesKept(const Call& call);
/// How many elements lie along the attributes' axes.
Index rowLength(const Shape& shape, const Attributes& attributes);
/// A value of a reduction's shape, made ready to broadcast against the operand.
Value unreduced(const Call& call, Value reduced);

TensorType reducedType(const Signature& signature);
std::string describeAxes(const ComputeNode& node);

/// The rows of a request's first operands, which are broadcast together.
class Rows {
public:
    Rows(const KernelRequest& request, std::size_t operands);

    Index count = 0;
    Index length = 0;

    /// Feeds `inner` dense rows. It writes an element for each.
    Kernel reducing(Kernel inner) const;
    /// Likewise, where it writes a row for each.
    Kernel mapping(Kernel inner) const;

private:
    std::vector<Strided> m_operands;
    Strided m_result;
};

/// The kernel of `Function`(row, length), or (row, row, length), which gives one element.
template <Index work = 1, typename Function>
constexpr auto reduceRows(Function) {
    return +[](const KernelRequest& request) {
        const Rows rows(request, request.operands.size());
        return rows.reducing(visitFloat(request[0].type.dtype, [&]<typename T>(T) {
            return makeKernel([count = rows.count, n = rows.length](const Buffers& io) {
                parallelFor(count, n * work, [&](Index begin, Index end) {
                    for (Index row = begin; row < end; ++row) {
                        const T* x = io.in<T>(0) + row * n;
                        if constexpr (std::is_invocable_v<Function, const T*, Index>)
                            io.out<decltype(Function{}(x, n))>()[row] = Function{}(x, n);
                        else
                            io.out<T>()[row] = Function{}(x, io.in<T>(1) + row * n, n);
                    }
                });
            });
        }));
    };
}

/// The kernel of `Function`(result, length, real, row), or (…, row, row), which fills a row.
template <Index work = 1, typename Function>
constexpr auto mapRows(Function) {
    return +[](const KernelRequest& request) {
        constexpr bool unary = std::is_invocable_v<Function, float*, Index, float, const float*>;
        const Rows rows(request, unary ? 1 : 2);
        return rows.mapping(visitFloat(request.result.dtype, [&]<typename T>(T) {
            const auto real = static_cast<T>(request.attributes.real);
            return makeKernel([count = rows.count, n = rows.length, real](const Buffers& io) {
                parallelFor(count, n * work, [&](Index begin, Index end) {
                    for (Index at = begin * n; at < end * n; at += n) {
                        if constexpr (unary)
                            Function{}(io.out<T>() + at, n, real, io.in<T>(0) + at);
                        else
                            Function{}(io.out<T>() + at, n, real, io.in<T>(0) + at,
                                       io.in<T>(1) + at);
                    }
                });
            });
        }));
    };
}

/// Fills in what all ops along axes have in common. By default it is a reduction.
constexpr Op alongRows(Op op) {
    if (!op.shape)
        op.shape = reducedType;
    op.batch = batchAligned;
    op.details = describeAxes;
    return op;
}

} // namespace tapewalk::ops
