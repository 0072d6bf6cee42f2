#include "engine/formats/lowerings/networks.h"

#include "engine/formats/lowerings/arguments.h"
#include "engine/ops/ops.h"

#include <fmt/format.h>

#include <cmath>

namespace tapewalk::lowerings {

Value matrixProduct(Value a, Value b) {
    if (isFloat(a.dtype()))
        return ops::matmul(a, b);
    const Value wide = ops::cast(a, DType::F64);
    return ops::cast(ops::matmul(wide, ops::cast(b, DType::F64)), a.dtype());
}

Value groupNorm(Value x, Index groups, Value weight, Value bias, double eps) {
    checkedSize("the number of groups", groups, 1);
    const Value grouped = ops::reshape(x, {x.shape()[0], groups, x.shape()[1] / groups,
                                           elementCount({x.shape().begin() + 2, x.shape().end()})});
    for (Value* term : {&weight, &bias})
        *term = *term ? ops::reshape(*term, {groups, -1, 1}) : Value();
    return ops::reshape(ops::layerNorm(grouped, weight, bias, eps, {2, 3}), x.shape());
}

Value normalizeByStatistics(Value x, Value mean, Value variance, Value weight, Value bias,
                            double eps) {
    const Value inverseDeviation = ops::rsqrt(variance + eps);
    const Value scale = perChannel(weight ? weight * inverseDeviation : inverseDeviation, x.rank());
    const Value scaled = (x - perChannel(mean, x.rank())) * scale;
    return bias ? scaled + perChannel(bias, x.rank()) : scaled;
}

Value maskedSoftmax(Value x, const Axes& axes) {
    const Value masked = ops::equal(ops::max(x, {axes, true}), -INFINITY);
    return ops::where(masked, 0.0, ops::softmax(ops::where(masked, 0.0, x), axes));
}

Value attention(Value q, Value k, Value v, Value bias, bool causal, double scale) {
    if (q.rank() != 4 || k.rank() != 4 || v.rank() != 4)
        throw Error("attention takes tensors of four axes");
    GraphBuilder& builder = q.builder();
    const auto forEachHead = [heads = q.shape()[1]](Value x) {
        const Shape& from = x.shape();
        if (from[1] == heads || from[1] <= 1)
            return x;
        const Shape repeated{from[0], from[1], heads / from[1], from[2], from[3]};
        return ops::reshape(ops::broadcastTo(ops::expandDims(x, 2), repeated),
                            {from[0], heads, from[2], from[3]});
    };
    Value scores = ops::matmul(q, ops::swapAxes(forEachHead(k), -1, -2)) * scale;
    if (causal) {
        const TensorType square{DType::Bool, {q.shape()[2], k.shape()[2]}};
        scores = ops::where(ops::tril(ops::full(builder, square, 1)), scores, -INFINITY);
    }
    scores = bias ? scores + bias : scores;
    builder.name(scores, "scores");
    const Value weights = bias ? maskedSoftmax(scores, {-1}) : ops::softmax(scores);
    builder.name(weights, "weights");
    return ops::matmul(weights, forEachHead(v));
}

Value reduceLosses(Value losses, LossReduction reduction) {
    return reduction == LossReduction::None   ? losses
           : reduction == LossReduction::Mean ? ops::mean(losses)
                                              : ops::sum(losses);
}

Value negativeLogLikelihood(Value logProbabilities, Value labels, Value classWeights,
                            std::optional<Index> ignoredLabel, LossReduction reduction) {
    const Index last = logProbabilities.rank() - 1;
    const Value rows = ops::moveAxis(logProbabilities, 1, last);
    if (labels.shape() != Shape(rows.shape().begin(), rows.shape().end() - 1))
        throw Error(fmt::format("labels of {} do not fit scores of {}", toString(labels.shape()),
                                toString(logProbabilities.shape())));
    Value counted;
    if (ignoredLabel) {
        counted = ops::notEqual(labels, static_cast<double>(*ignoredLabel));
        labels = ops::where(counted, labels, 0.0);
    }
    Value losses = -ops::take(rows, labels, last, last);
    Value weights;
    if (classWeights) {
        weights = ops::take(classWeights, labels);
        losses = losses * weights;
    }
    if (counted) {
        losses = ops::where(counted, losses, 0.0);
        weights = weights ? ops::where(counted, weights, 0.0) : ops::cast(counted, rows.dtype());
    }
    if (reduction != LossReduction::Mean || !weights)
        return reduceLosses(losses, reduction);
    const Value total = ops::sum(losses);
    return total / ops::sum(weights);
}

} // namespace tapewalk::lowerings
