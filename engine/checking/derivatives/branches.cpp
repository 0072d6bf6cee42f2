// A branch on a value is not in the graph, so the program is read again on both sides of the point.

#include "engine/checking/derivatives/checks.h"
#include "engine/checking/derivatives/differences.h"
#include "engine/execution/evaluate.h"
#include "engine/tensor/number_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tapewalk {
namespace {

/// The weighted output where one element of an input has another value. NaN if there is none.
double outputAt(const JointGraph& joint, const ProgramReader& read, const Input& input,
                Index element, double step, const Tensor& weights) try {
    Tensor moved(input.initializer.value.type(), input.initializer.value.toDoubles());
    moved.set(element, moved.at(element) + step);
    const Program program = read({{joint.names.label(input.node), moved}});
    const auto output = std::ranges::find(program.outputs, joint.outputs[joint.chosen].name,
                                          &Program::Output::name);
    if (output == program.outputs.end() || output->value.shape() != weights.shape())
        return NAN;
    InnerProduct sum;
    sum.add(weights, valueOf(output->value).cast(DType::F64));
    return sum.value;
} catch (const Error&) {
    return NAN;
}

} // namespace

std::vector<Finding> checkBranches(const JointGraph& joint, const ProgramReader& read,
                                   SourceSpan branch, const std::stop_token& stop) {
    Index elements = 0;
    for (const Input& input : joint.graph.inputs)
        elements += joint.graph[input.node].type.size();
    // Each element costs two readings, or more if it is suspect.
    if (elements * std::ssize(joint.graph.nodes) > 20'000)
        return {};
    const Bindings bindings(joint.graph);
    const TensorType& type = joint.graph[joint.outputs[joint.chosen].node].type;
    const Tensor weights =
        joint.seed ? bindings.of(joint.seed) : Tensor::full({DType::F64, type.shape}, 1);
    for (const Input& input : joint.graph.inputs) {
        const Tensor& point = input.initializer.value;
        const NodeId derivative = joint.derivative[input.node.index()];
        const Tensor gradient = derivative
                                    ? evaluate(joint.graph, {&derivative, 1}, bindings, stop)[0]
                                    : Tensor::full(point.type(), 0);
        for (Index element = 0; element < point.size() && isFloat(point.dtype()); ++element) {
            const auto at = [&](double step) {
                throwIfStopped(stop);
                return outputAt(joint, read, input, element, step, weights);
            };
            const double step = 1e-5 * std::max(1.0, std::abs(point.at(element)));
            const double above = at(step), below = at(-step), slope = (above - below) / (2 * step);
            const double gap = std::abs(slope - gradient.at(element));
            if (!(gap > 1e-3 * std::abs(slope) + 1e-6 * (1 + std::abs(above))))
                continue;
            // It is smooth if the two sides and a shorter step all give that slope.
            const double here = at(0);
            const bool smooth = std::abs((above - here) / step - slope) < gap / 100 &&
                                std::abs((at(step / 4) - here) * 4 / step - slope) < gap / 100;
            if (!smooth)
                continue;
            return {
                {Finding::Verdict::Warning, Finding::Kind::Misleading, "branch",
                 fmt::format("For {}{}, the program's slope is {} on both sides of this point, "
                             "but the gradient is {}. The branch that is taken at the point "
                             "itself gives the right value and another slope. Give that "
                             "branch the right slope too, for example with a Taylor series.",
                             joint.names.label(input.node), formatElement(element, point.shape()),
                             formatNumber(slope, 4), formatNumber(gradient.at(element), 4)),
                 joint.names.path(input.node), branch}};
        }
    }
    return {};
}

} // namespace tapewalk
