#include "engine/formats/lowerings/linear_algebra.h"

#include "engine/ops/common_rules.h"
#include "engine/ops/ops.h"
#include "engine/tensor/factorization.h"

#include <fmt/format.h>

namespace tapewalk::lowerings {

namespace {

Shape leadingAxes(const Shape& matrices) {
    return {matrices.begin(), matrices.end() - 2};
}

Value squareDoubles(Value a) {
    if (a.rank() < 2 || a.shape().back() != a.shape()[a.rank() - 2])
        throw Error(fmt::format("found {}; expected square matrices", toString(a.shape())));
    return ops::cast(a, DType::F64);
}

Value transposed(Value matrices) {
    return ops::swapAxes(matrices, -1, -2);
}

Value identityLike(Value a) {
    return ops::eye(a.builder(), a.shape().back(), a.shape().back(), a.dtype());
}

/// Calls `each`(buffers, which matrix, n) for every matrix of the first operand.
template <typename Each>
Kernel forEachMatrix(const KernelRequest& request, Each each) {
    const Shape& shape = request[0].type.shape;
    return ops::withDenseOperands(request,
                                  makeKernel([each, count = elementCount(leadingAxes(shape)),
                                              n = shape.back()](const Buffers& io) {
                                      for (Index i = 0; i < count; ++i)
                                          each(io, i, n);
                                  }));
}

constinit const Op solveOp{
    .name = "solve",
    .shape = [](const Signature& call) { return call[1]; },
    .kernel =
        [](const KernelRequest& request) {
            const Index columns = request.result.shape.back();
            return forEachMatrix(request, [columns](const Buffers& io, Index i, Index n) {
                solveSystem(io.in<double>(0) + i * n * n, io.in<double>(1) + i * n * columns, n,
                            columns, io.out<double>() + i * n * columns);
            });
        },
    .jvp =
        [](const Call& call, std::size_t operand, Value d) {
            return solve(call[0], operand == 1 ? d : -ops::matmul(d, call.result()));
        },
    .transpose = [](const Call& call, std::size_t operand,
                    Value ct) { return operand == 1 ? solve(transposed(call[0]), ct) : Value(); },
    .batch = ops::batchStacked,
    .cost = {.perElement = 32},
};

/// dl = l Φ(l⁻¹ da l⁻ᵀ), where Φ keeps the lower triangle and halves the diagonal.
Value choleskyJvp(const Call& call, std::size_t, Value da) {
    const Value l = call.result();
    const Value inner = solve(l, transposed(solve(l, (da + transposed(da)) / 2.0)));
    const Value kept = ops::tril(inner);
    return ops::matmul(l, kept * (1.0 - identityLike(l) / 2.0));
}

constinit const Op choleskyOp{
    .name = "cholesky",
    .shape = ops::sameAsOperand,
    .kernel =
        [](const KernelRequest& request) {
            return forEachMatrix(request, [](const Buffers& io, Index i, Index n) {
                factorCholesky(io.in<double>(0) + i * n * n, n, io.out<double>() + i * n * n);
            });
        },
    .jvp = choleskyJvp,
    .batch = ops::batchStacked,
    .cost = {.perElement = 32},
};

template <double LogDeterminant::* part>
constexpr Op determinantOp(std::string_view name, Op::Jvp jvp) {
    return {
        .name = name,
        .shape =
            [](const Signature& call) {
                return TensorType{DType::F64, leadingAxes(call[0].shape)};
            },
        .kernel =
            [](const KernelRequest& request) {
                return forEachMatrix(request, [](const Buffers& io, Index i, Index n) {
                    io.out<double>()[i] = logDeterminantOf(io.in<double>(0) + i * n * n, n).*part;
                });
            },
        .jvp = jvp,
        .batch = ops::batchStacked,
        .cost = {.perElement = 32},
    };
}

constinit const Op determinantSignOp = determinantOp<&LogDeterminant::sign>("det_sign", nullptr);
constinit const Op logDeterminantOp = determinantOp<&LogDeterminant::logarithm>(
    "logdet", [](const Call& call, std::size_t, Value da) {
        return ops::sum(da * transposed(inverse(call[0])), {Axes{-2, -1}});
    });

} // namespace

Value solve(Value a, Value b) {
    const DType dtype = b.dtype();
    a = squareDoubles(a);
    const bool fits = b.rank() >= 2 && b.shape()[b.rank() - 2] == a.shape().back();
    const auto leading =
        fits ? broadcastShapes(leadingAxes(a.shape()), leadingAxes(b.shape())) : std::nullopt;
    if (!leading)
        throw Error(
            fmt::format("solve: {} does not fit {}", toString(b.shape()), toString(a.shape())));
    const Index n = a.shape().back();
    a = ops::broadcastTo(a, joined(*leading, {n, n}));
    b = ops::broadcastTo(ops::cast(b, DType::F64), joined(*leading, {n, b.shape().back()}));
    return ops::cast(ops::emit(solveOp, {a, b}), dtype);
}

Value inverse(Value a) {
    a = squareDoubles(a);
    return solve(a, identityLike(a));
}

Value cholesky(Value a) {
    return ops::emit(choleskyOp, {squareDoubles(a)});
}

Value signOfDeterminant(Value a) {
    return ops::emit(determinantSignOp, {squareDoubles(a)});
}

Value logDeterminant(Value a) {
    return ops::emit(logDeterminantOp, {squareDoubles(a)});
}

} // namespace tapewalk::lowerings
