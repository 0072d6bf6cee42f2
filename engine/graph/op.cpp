#include "engine/graph/op.h"

#include "engine/graph/graph_builder.h"

namespace tapewalk {

const ComputeNode& Value::node() const {
    return (*m_builder)[m_id];
}

Value Call::operator[](std::size_t operand) const {
    return {m_result.builder(), m_result.node().inputs[operand]};
}

std::vector<Value> Call::operands() const {
    std::vector<Value> values;
    values.reserve(arity());
    for (const NodeId input : m_result.node().inputs)
        values.emplace_back(m_result.builder(), input);
    return values;
}

Value Call::with(std::span<const Value> operands) const {
    return m_result.builder().emit(op(), operands, attributes());
}

Value Call::with(std::size_t operand, Value replacement) const {
    std::vector<Value> values = operands();
    values[operand] = replacement;
    return with(values);
}

} // namespace tapewalk
