#include "engine/debugger/local_rule.h"

#include "engine/execution/evaluate.h"
#include "engine/transforms/transforms.h"

#include <algorithm>

namespace tapewalk {

LocalRule::LocalRule(const Graph& graph, NodeId node, std::vector<Tensor> operands, const Op* op)
    : m_graph(graph), m_node(graph[node]), m_op(op ? *op : *m_node.op),
      m_operands(std::move(operands)) {}

std::vector<Value> LocalRule::operandsIn(GraphBuilder& builder) const {
    std::vector<Value> operands;
    for (std::size_t i = 0; i < m_operands.size(); ++i) {
        const ComputeNode& input = m_graph[m_node.inputs[i]];
        operands.push_back(input.isLiteral()
                               ? builder.literal(input.attributes.real, input.type.dtype)
                               : builder.constant(m_operands[i]));
    }
    return operands;
}

Tensor LocalRule::value() const {
    GraphBuilder builder;
    return valueOf(builder.emit(m_op, operandsIn(builder), m_node.attributes));
}

Tensor LocalRule::derivative(Mode mode, std::size_t operand, const Tensor& seed) const {
    GraphBuilder builder;
    std::vector<Value> operands = operandsIn(builder);
    const Value at = operands[operand], given = builder.constant(seed);
    const Function f{[&](const Tree& x) {
        operands[operand] = x.value();
        return Tree(builder.emit(m_op, operands, m_node.attributes));
    }};
    return valueOf(
        (mode == Mode::Forward ? jvp(f, at, given).second : vjp(f, at).second(given)).value());
}

Tensor LocalRule::push(std::size_t operand, const Tensor& tangent) const {
    return derivative(Mode::Forward, operand, tangent);
}

Tensor LocalRule::pull(std::size_t operand, const Tensor& cotangent) const {
    return derivative(Mode::Reverse, operand, cotangent);
}

Tensor LocalRule::kinks() const {
    if (!m_op.kinks)
        return {};
    GraphBuilder builder;
    const Call call(builder.emit(m_op, operandsIn(builder), m_node.attributes));
    return valueOf(m_op.kinks(call));
}

Tensor kinkMask(ValueCache& values, NodeId node, std::stop_token stop) {
    const Walk& walk = values.walk();
    const ComputeNode& computed = walk.graph()[node];
    const auto active = [&](NodeId input) { return walk.joint().active[input.index()]; };
    if (!computed.op->kinks || !walk.timeline().firstStep(node) ||
        std::ranges::none_of(computed.inputs, active))
        return {};
    return LocalRule(walk.graph(), node, values.fetch(computed.inputs, std::move(stop))).kinks();
}

} // namespace tapewalk
