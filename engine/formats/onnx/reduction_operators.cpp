#include "engine/formats/onnx/operators.h"
#include "engine/ops/ops.h"

#include <algorithm>
#include <limits>

namespace tapewalk::onnx {

namespace {

using Reduction = Value (*)(Value, const ops::Over&);

template <Reduction reduce>
Results lowerReduce(const OperatorCall& call) {
    const Value x = call[0];
    Axes axes = distinctAxes(call.list("axes", 1).value_or(Axes()), x.rank());
    if (axes.empty() && !call.flag("noop_with_empty_axes"))
        axes = allAxes(x.rank());
    return {ops::cast(reduce(x, {axes, call.flag("keepdims", true)}), x.dtype())};
}

/// `reduce`, which gives an infinity of the sign `sign` where there is nothing to reduce.
template <Reduction reduce, int sign>
Value orInfinity(Value x, const ops::Over& over) {
    if (!isFloat(x.dtype()) ||
        std::ranges::none_of(*over.axes, [x](Index axis) { return x.shape()[axis] == 0; }))
        return reduce(x, over);
    return ops::sum(x, over) + sign * std::numeric_limits<double>::infinity();
}

Value sumOfMagnitudes(Value x, const ops::Over& over) {
    return ops::sum(ops::abs(x), over);
}

Value sumOfSquares(Value x, const ops::Over& over) {
    return ops::sum(x * x, over);
}

template <Reduction reduce>
Results lowerGlobalPool(const OperatorCall& call) {
    const Value x = call.withAxes(0, 2);
    return {reduce(x, {axesFrom(2, x.rank()), true})};
}

Results positionOfGreatest(const OperatorCall& call, Value x) {
    const Index axis = call.axis(0, x.rank());
    const ops::Over over{Axes{axis}, call.flag("keepdims", true)};
    if (!call.flag("select_last_index"))
        return {ops::argmax(x, over)};
    const Index size = x.shape()[axis];
    const Value reversed = ops::sliceAxis(x, axis, ops::Range::fromSlice({}, {}, -1, size));
    return {static_cast<double>(size - 1) - ops::argmax(reversed, over)};
}

Results lowerCumSum(const OperatorCall& call) {
    Value x = call[0];
    const Index axis = normalizeAxis("axis", call.integer(1), x.rank());
    const Index size = x.shape()[axis];
    const bool reversed = call.flag("reverse");
    if (call.flag("exclusive") && size > 0) {
        // Shifted by one, since subtracting x from the sums would lose digits.
        std::vector<std::pair<Index, Index>> widths(x.rank());
        widths[axis] = {!reversed, reversed};
        x = ops::pad(ops::sliceAxis(x, axis, {reversed, size - 1}), widths);
    }
    return {ops::cumsum(x, axis, reversed)};
}

} // namespace

std::span<const Operator> reductionOperators() {
    using Call = const OperatorCall&;
    constexpr std::string_view arg = "axis keepdims select_last_index";
    constexpr std::string_view reduce = "axes keepdims noop_with_empty_axes";
    constexpr OperandSet axes = operandsFrom(1);
    static constexpr Operator table[] = {
        {"ArgMax", [](Call call) { return positionOfGreatest(call, call[0]); }, arg},
        {"ArgMin", [](Call call) { return positionOfGreatest(call, -call[0]); }, arg},
        {"CumSum", lowerCumSum, "exclusive reverse", axes},
        {"GlobalAveragePool", lowerGlobalPool<ops::mean>},
        {"GlobalMaxPool", lowerGlobalPool<ops::max>},
        {"ReduceL1", lowerReduce<sumOfMagnitudes>, reduce, axes},
        {"ReduceL2", lowerReduce<ops::norm>, reduce, axes},
        {"ReduceLogSumExp", lowerReduce<orInfinity<ops::logsumexp, -1>>, reduce, axes},
        {"ReduceMax", lowerReduce<orInfinity<ops::max, -1>>, reduce, axes},
        {"ReduceMean", lowerReduce<ops::mean>, reduce, axes},
        {"ReduceMin", lowerReduce<orInfinity<ops::min, 1>>, reduce, axes},
        {"ReduceProd", lowerReduce<ops::prod>, reduce, axes},
        {"ReduceSum", lowerReduce<ops::sum>, reduce, axes},
        {"ReduceSumSquare", lowerReduce<sumOfSquares>, reduce, axes},
    };
    return table;
}

} // namespace tapewalk::onnx
