#include "engine/working/figures.h"

#include "engine/debugger/cell_links.h"
#include "engine/execution/evaluate.h"
#include "engine/graph/graph_builder.h"
#include "engine/ops/ops.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tapewalk {
namespace {

constexpr Index curveSamples = 121;

/// From the middle of the finite samples, so that a pole or a steep end does not flatten the rest.
void frameVertically(CurveFigure& curve) {
    std::vector<double> finite{curve.y};
    std::ranges::copy_if(curve.samples, std::back_inserter(finite),
                         [](double y) { return std::isfinite(y); });
    std::ranges::sort(finite);
    const std::size_t skipped = finite.size() / 8;
    const double low = std::min(finite[skipped], curve.y),
                 high = std::max(finite[finite.size() - 1 - skipped], curve.y);
    const double span = high > low ? high - low : std::max(1.0, std::abs(high));
    curve.bottom = std::max(finite.front(), low - span / 2) - span / 6;
    curve.top = std::min(finite.back(), high + span / 2) + span / 6;
}

} // namespace

bool hasCurve(const WorkingPart& part) {
    const Graph& graph = part.snapshot.walk().graph();
    const ComputeNode& node = part.computed();
    return part.kind != WorkingPart::Kind::Given && node.op->elementwise && !node.op->view &&
           isFloat(node.type.dtype) && isFloat(graph[node.inputs[0]].type.dtype) &&
           std::ranges::count_if(node.inputs, [&](NodeId id) { return !graph[id].isLiteral(); }) ==
               1;
}

bool hasBars(const WorkingPart& part) {
    const Op::Pattern pattern = part.computed().op->pattern;
    return part.kind != WorkingPart::Kind::Given &&
           (pattern == Op::Pattern::Softmax || pattern == Op::Pattern::CrossEntropy);
}

std::optional<CurveFigure> curveOf(const WorkingPart& part, Index resultCell) {
    const Graph& graph = part.snapshot.walk().graph();
    const ComputeNode& node = part.computed();
    const auto varies = [&](NodeId id) { return !graph[id].isLiteral(); };
    const auto operand =
        static_cast<std::size_t>(std::ranges::find_if(node.inputs, varies) - node.inputs.begin());
    const DType dtype = part.operands[operand].dtype();
    CurveFigure curve{.x = part.operands[operand].at(resultCell)};
    if (!isFloat(dtype) || !(std::abs(curve.x) < 1e30))
        return {};
    const double reach = std::max(2.5, 1.25 * std::abs(curve.x));
    curve.left = curve.x / 2 - reach;
    curve.right = curve.x / 2 + reach;
    std::vector<double> inputs(curveSamples + 1, curve.x);
    for (Index i = 0; i < curveSamples; ++i)
        inputs[i] = std::lerp(curve.left, curve.right, static_cast<double>(i) / (curveSamples - 1));
    std::vector<Tensor> operands = part.operands;
    operands[operand] = Tensor({dtype, {curveSamples + 1}}, inputs);
    curve.samples = LocalRule(graph, node.id, std::move(operands)).value().toDoubles();
    curve.y = curve.samples.back();
    curve.samples.pop_back();
    if (!(std::abs(curve.y) < 1e100))
        return {};
    frameVertically(curve);
    if (part.kind != WorkingPart::Kind::Value)
        curve.slope = CellLinks(graph, node.id, part.operands).into(operand, resultCell)[0].slope;
    MathStyle inLine = part.style;
    inLine.stacked = false;
    const StepFormulas names(part.snapshot.walk(), part.snapshot.cursor().step, inLine);
    curve.input = names.name(node.inputs[operand]).at(resultCell, node.type.shape);
    curve.output = names.name(node.id).at(resultCell, node.type.shape);
    return curve;
}

BarsFigure barsOf(const Tensor& scores, std::span<const Index> row, Index cell) {
    Tensor gathered({DType::F64, {std::ssize(row)}});
    for (Index i = 0; i < std::ssize(row); ++i)
        gathered.set(i, scores.at(row[i]));
    GraphBuilder builder;
    return {valueOf(ops::softmax(builder.constant(gathered))).toDoubles(),
            static_cast<std::size_t>(std::ranges::find(row, cell) - row.begin())};
}

BarsFigure labelledBarsOf(const Tensor& logits, const Tensor& labels, Index cell) {
    const Index classes = logits.shape().back();
    std::vector<Index> row(classes);
    std::iota(row.begin(), row.end(), cell / classes * classes);
    BarsFigure bars = barsOf(logits, row, cell);
    bars.label = static_cast<std::size_t>(labels.at(cell / classes));
    return bars;
}

Tensor lossesOf(const Tensor& logits, const Tensor& labels) {
    GraphBuilder builder;
    const Value logs = ops::logSoftmax(builder.constant(logits));
    const Index axis = logs.rank() - 1;
    return valueOf(-ops::take(logs, builder.constant(labels), axis, axis));
}

} // namespace tapewalk
