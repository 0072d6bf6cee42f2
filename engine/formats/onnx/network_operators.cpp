// Softmax, the normalisations, dropout and the losses.

#include "engine/formats/onnx/operators.h"
#include "engine/ops/ops.h"

#include <fmt/format.h>

namespace tapewalk::onnx {

namespace {

/// Before opset 13 it runs over the axis and all that follow.
template <Value (*function)(Value, const Axes&)>
Results lowerSoftmax(const OperatorCall& call) {
    const Value x = call[0];
    if (call.opset() >= 13)
        return {function(x, {call.axis(-1, x.rank())})};
    return {function(x, axesFrom(call.axis(1, x.rank()), x.rank()))};
}

double epsilonOf(const OperatorCall& call) {
    return call.attribute("epsilon", 1e-5);
}

Results lowerLayerNormalization(const OperatorCall& call) {
    const Value x = call[0];
    const Value scale = call[1];
    const ops::Over over{axesFrom(call.axis(-1, x.rank()), x.rank()), true};
    return {ops::layerNorm(x, scale, call.optional(2), epsilonOf(call), *over.axes),
            call.wants(1) ? ops::mean(x, over) : Value(),
            call.wants(2) ? ops::rsqrt(ops::var(x, over) + epsilonOf(call)) : Value()};
}

Results lowerRmsNormalization(const OperatorCall& call) {
    const Value x = call[0];
    const ops::Over over{axesFrom(call.axis(-1, x.rank()), x.rank()), true};
    const Value normalized = x * ops::rsqrt(ops::mean(x * x, over) + epsilonOf(call));
    return {normalized * call[1]};
}

Results lowerInstanceNormalization(const OperatorCall& call) {
    const Value x = call.withAxes(0, 3);
    const Value scale = perChannel(call[1], x.rank());
    const Value bias = perChannel(call[2], x.rank());
    return {ops::layerNorm(x, scale, bias, epsilonOf(call), axesFrom(2, x.rank()))};
}

Results lowerGroupNormalization(const OperatorCall& call) {
    const Value x = call.withAxes(0, 2);
    const Index groups = checkedSize("num_groups", call.attribute<Index>("num_groups"), 1);
    const Value grouped = ops::reshape(x, {x.shape()[0], groups, x.shape()[1] / groups,
                                           elementCount({x.shape().begin() + 2, x.shape().end()})});
    // One for each group before opset 21, and one for each channel since.
    const Value scale = ops::reshape(call[1], {groups, -1, 1});
    const Value bias = ops::reshape(call[2], {groups, -1, 1});
    return {ops::reshape(ops::layerNorm(grouped, scale, bias, epsilonOf(call), {2, 3}), x.shape())};
}

Results normalizeByBatch(const OperatorCall& call, Value x) {
    if (call.wants(3) || call.wants(4))
        throw Unsupported{"its saved statistics"};
    Axes axes = allAxes(x.rank());
    axes.erase(axes.begin() + 1);
    const double momentum = call.attribute("momentum", 0.9);
    const auto running = [&](std::size_t result, auto statistic) {
        if (!call.wants(result))
            return Value();
        const Value kept = momentum * call[result + 2];
        return kept + (1 - momentum) * statistic(x, ops::Over{axes});
    };
    const Value scale = call[1];
    return {ops::batchNorm(x, scale, call[2], epsilonOf(call)), running(1, ops::mean),
            running(2, ops::var)};
}

Results lowerBatchNormalization(const OperatorCall& call) {
    if (!call.flag("spatial", true))
        throw Unsupported{"spatial 0"};
    const Value x = call.withAxes(0, 2);
    if (call.opset() >= 14 ? call.flag("training_mode") : call.resultCount() > 1)
        return normalizeByBatch(call, x);
    const Value inverseDeviation = ops::rsqrt(call[4] + epsilonOf(call));
    const Value scale = perChannel(call[1] * inverseDeviation, x.rank());
    const Value scaled = (x - perChannel(call[3], x.rank())) * scale;
    return {scaled + perChannel(call[2], x.rank())};
}

Results lowerDropout(const OperatorCall& call) {
    const Value x = call[0];
    const bool training = call.has(2) && call.number(2) != 0;
    const double ratio = !training ? 0 : call.has(1) ? call.number(1) : 0.5;
    const DType maskType = call.opset() < 10 ? x.dtype() : DType::Bool;
    if (ratio == 0)
        return {x, call.wants(1) ? ops::full(call.builder(), {maskType, x.shape()}, 1) : Value()};
    call.notice("Dropout is in training mode, and draws Tapewalk's own seeded random numbers.");
    const Index seed = call.attribute("seed", call.position()) & 0x7FFFFFFF;
    return {ops::dropout(x, ratio, seed),
            call.wants(1) ? ops::greaterEqual(ops::rand(call.builder(), x.shape(), seed), ratio)
                          : Value()};
}

Value reduceLosses(const OperatorCall& call, Value losses, Value weights) {
    const auto reduction = call.attribute<std::string>("reduction", "mean");
    if (reduction == "none")
        return losses;
    if (reduction != "sum" && reduction != "mean")
        throw Unsupported{"reduction " + reduction};
    if (reduction == "mean" && !weights)
        return ops::mean(losses);
    const Value total = ops::sum(losses);
    return reduction == "sum" ? total : total / ops::sum(weights);
}

/// `logProbabilities` is [N, C, …]; the labels and the classes' weights are operands 1 and 2.
Value negativeLogLikelihood(const OperatorCall& call, Value logProbabilities) {
    const Index last = logProbabilities.rank() - 1;
    const Value rows = ops::moveAxis(logProbabilities, 1, last);
    Value labels = call[1];
    if (labels.shape() != Shape(rows.shape().begin(), rows.shape().end() - 1))
        throw Error(fmt::format("labels of {} do not fit scores of {}", toString(labels.shape()),
                                toString(logProbabilities.shape())));
    Value counted;
    if (call.hasAttribute("ignore_index")) {
        counted = ops::notEqual(labels, static_cast<double>(call.attribute<Index>("ignore_index")));
        labels = ops::where(counted, labels, 0.0);
    }
    Value losses = -ops::take(rows, labels, last, last);
    Value weights;
    if (call.has(2)) {
        weights = ops::take(call[2], labels);
        losses = losses * weights;
    }
    if (counted) {
        losses = ops::where(counted, losses, 0.0);
        weights = weights ? ops::where(counted, weights, 0.0) : ops::cast(counted, rows.dtype());
    }
    return reduceLosses(call, losses, weights);
}

Results lowerSoftmaxCrossEntropy(const OperatorCall& call) {
    const Value logProbabilities = ops::logSoftmax(call.withAxes(0, 2), {1});
    return {negativeLogLikelihood(call, logProbabilities), logProbabilities};
}

} // namespace

std::span<const Operator> networkOperators() {
    static constexpr Operator table[] = {
        {.type = "BatchNormalization",
         .lower = lowerBatchNormalization,
         .attributes = "epsilon momentum spatial training_mode",
         .since = 7},
        {.type = "Dropout",
         .lower = lowerDropout,
         .attributes = "ratio seed",
         .shaping = operandsFrom(1),
         .since = 7},
        {"GroupNormalization", lowerGroupNormalization, "epsilon num_groups stash_type"},
        {"InstanceNormalization", lowerInstanceNormalization, "epsilon"},
        {"LayerNormalization", lowerLayerNormalization, "axis epsilon stash_type"},
        {"LogSoftmax", lowerSoftmax<ops::logSoftmax>, "axis"},
        {"NegativeLogLikelihoodLoss",
         [](const OperatorCall& call) {
             return Results{negativeLogLikelihood(call, call.withAxes(0, 2))};
         },
         "ignore_index reduction"},
        {"RMSNormalization", lowerRmsNormalization, "axis epsilon stash_type"},
        {"Softmax", lowerSoftmax<ops::softmax>, "axis"},
        {"SoftmaxCrossEntropyLoss", lowerSoftmaxCrossEntropy, "ignore_index reduction"},
    };
    return table;
}

} // namespace tapewalk::onnx
