// A convolution and its two transposes are one trilinear form of x [N, C, …], w [O, C / groups, …]
// and y [N, O, …], each op giving one from the other two. So the transposes of each are the others.
// vmap puts the same leading axes on all three.

#include "engine/ops/common_rules.h"
#include "engine/ops/convolution_kernels.h"

#include <fmt/format.h>

namespace tapewalk::ops {
namespace {

/// The two axes before the sliding ones.
std::pair<Index, Index> channelAxes(const TensorType& type, const Sliding& sliding) {
    return {type.shape.end()[-sliding.rank() - 2], type.shape.end()[-sliding.rank() - 1]};
}

TensorType convolvedType(const TensorType& like, const Sliding& sliding, Index first, Index second,
                         const Shape& last) {
    return {like.dtype, joined({like.shape.begin(), like.shape.end() - sliding.rank() - 2},
                               joined({first, second}, last))};
}

Convolution convolutionOf(const KernelRequest& request, const TensorType& x, const TensorType& y) {
    const Sliding sliding(request.attributes);
    const auto [images, inChannels] = channelAxes(x, sliding);
    return {.dtype = x.dtype,
            .sliding = sliding,
            .stacked = elementCount({x.shape.begin(), x.shape.end() - sliding.rank() - 2}),
            .images = images,
            .inChannels = inChannels / sliding.groups(),
            .outChannels = channelAxes(y, sliding).second / sliding.groups()};
}

Index convolutionFlops(const KernelRequest& request, const TensorType& w, const TensorType& y) {
    const Sliding sliding(request.attributes);
    return saturatedProduct(y.size(), 2 * channelAxes(w, sliding).second * sliding.taps());
}

/// With weights that the batch shares, it is only more images.
Value batchImages(const Call& call, const Batch& batch) {
    if (std::ranges::count(batch.batched, true) > 1 || !batch.batched[0] ||
        call[0].rank() != Sliding(call.attributes()).rank() + 2)
        return batchStacked(call, batch);
    Shape images = call[0].shape();
    images[0] *= batch.size;
    return reshape(call.with(0, reshape(batch.operands[0], images)),
                   joined({batch.size}, call.result().shape()));
}

extern const Op convToInput, convToWeights;

Value convJvp(const Call& call, std::size_t operand, Value tangent) {
    if (operand < 2)
        return call.with(
            std::array{operand == 0 ? tangent : call[0], operand == 1 ? tangent : call[1]});
    Shape shape = joined(tangent.shape(), Shape(Sliding(call.attributes()).rank(), 1));
    shape.insert(shape.begin() + tangent.rank() - 1, 1);
    return reshape(tangent, shape);
}

/// Its operands are x, w and perhaps a bias.
constinit const Op convolving{
    .name = "conv",
    .pattern = Op::Pattern::Convolution,
    .shape =
        [](const Signature& s) {
            const Sliding sliding(s.attributes);
            return convolvedType(s[0], sliding, channelAxes(s[0], sliding).first,
                                 channelAxes(s[1], sliding).first, sliding.outputShape());
        },
    .kernel =
        [](const KernelRequest& request) {
            return withDenseOperands(request,
                                     convolutionOf(request, request[0].type, request.result)
                                         .forward(/*biased=*/request.operands.size() == 3));
        },
    .jvp = convJvp,
    .transpose =
        [](const Call& call, std::size_t operand, Value ct) {
            if (call.arity() == 3)
                return Value();
            return operand == 0 ? emit(convToInput, {ct, call[1]}, call.attributes())
                                : emit(convToWeights, {call[0], ct}, call.attributes());
        },
    .batch = batchImages,
    .cost = {.flops =
                 [](const KernelRequest& r) { return convolutionFlops(r, r[1].type, r.result); }},
    .named = namedSliding,
    .details = describeSliding,
};

/// Its operands are y and w.
constinit const Op convToInput{
    .name = "conv_transpose",
    .pattern = Op::Pattern::Convolution,
    .shape =
        [](const Signature& s) {
            const Sliding sliding(s.attributes);
            return convolvedType(s[0], sliding, channelAxes(s[0], sliding).first,
                                 channelAxes(s[1], sliding).second * sliding.groups(),
                                 sliding.inputShape());
        },
    .kernel =
        [](const KernelRequest& request) {
            return withDenseOperands(
                request, convolutionOf(request, request.result, request[0].type).toInput());
        },
    .transpose =
        [](const Call& call, std::size_t operand, Value ct) {
            return operand == 0 ? emit(convolving, {ct, call[1]}, call.attributes())
                                : emit(convToWeights, {ct, call[0]}, call.attributes());
        },
    .batch = batchImages,
    .cost = {.flops =
                 [](const KernelRequest& r) { return convolutionFlops(r, r[1].type, r[0].type); }},
    .named = namedSliding,
    .details = describeSliding,
};

/// Its operands are x and y.
constinit const Op convToWeights{
    .name = "conv_weights",
    .pattern = Op::Pattern::Convolution,
    .shape =
        [](const Signature& s) {
            const Sliding sliding(s.attributes);
            return convolvedType(s[0], sliding, channelAxes(s[1], sliding).second,
                                 channelAxes(s[0], sliding).second / sliding.groups(),
                                 sliding.windowShape());
        },
    .kernel =
        [](const KernelRequest& request) {
            return withDenseOperands(
                request, convolutionOf(request, request[0].type, request[1].type).toWeights());
        },
    .transpose =
        [](const Call& call, std::size_t operand, Value ct) {
            return operand == 0 ? emit(convToInput, {call[1], ct}, call.attributes())
                                : emit(convolving, {call[0], ct}, call.attributes());
        },
    .batch = batchStacked,
    .cost = {.flops =
                 [](const KernelRequest& r) { return convolutionFlops(r, r.result, r[1].type); }},
    .named = namedSliding,
    .details = describeSliding,
};

Sliding slidingOf(const Shape& x, const Shape& w, Window window, Index groups) {
    const auto refuse = [&](const std::string& why) {
        return Error(fmt::format("conv: cannot convolve {} with weights {}; {}", toString(x),
                                 toString(w), why));
    };
    if (x.size() < 3 || x.size() != w.size())
        throw refuse("expected [batch, channels, …] and [filters, channels, …], with as many axes");
    if (groups < 1 || w[0] % groups != 0)
        throw refuse(fmt::format("{} filters do not make {} groups", w[0], groups));
    if (x[1] % groups != 0 || x[1] / groups != w[1])
        throw refuse(fmt::format("the channels, {} and {}{}, must match", x[1], w[1],
                                 groups == 1 ? "" : fmt::format(" × {} groups", groups)));
    window.size = {w.begin() + 2, w.end()};
    return {"conv", x, window, groups};
}

} // namespace

Value conv(Value x, Value weights, Value bias, Window window, Index groups) {
    Attributes attributes =
        slidingOf(x.shape(), weights.shape(), std::move(window), groups).attributes();
    x = toFloat(x);
    weights = cast(weights, x.dtype());
    if (!bias)
        return emit(convolving, {x, weights}, std::move(attributes));
    if (bias.shape() != Shape{weights.shape()[0]})
        throw Error(fmt::format("conv: the bias is {}; expected one number for each of {} filters",
                                toString(bias.shape()), weights.shape()[0]));
    return emit(convolving, {x, weights, cast(bias, x.dtype())}, std::move(attributes));
}

Value convTranspose(Value y, Value weights, const Shape& inputShape, Window window, Index groups) {
    checkShape(inputShape);
    const Sliding sliding = slidingOf(inputShape, weights.shape(), std::move(window), groups);
    const Shape expected = joined({inputShape[0], weights.shape()[0]}, sliding.outputShape());
    if (y.shape() != expected)
        throw Error(fmt::format("conv_transpose: found {}; to give {} it must be {}",
                                toString(y.shape()), toString(inputShape), toString(expected)));
    y = toFloat(y);
    return emit(convToInput, {y, cast(weights, y.dtype())}, sliding.attributes());
}

Family convolutionOps() {
    return {&convolving, &convToInput, &convToWeights};
}

} // namespace tapewalk::ops
