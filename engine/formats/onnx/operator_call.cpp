#include "engine/formats/onnx/operator_call.h"

#include "engine/ops/shapes.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk::onnx {

bool OperatorCall::has(std::size_t operand) const {
    return operand < m_node.inputs.size() && !m_node.inputs[operand].empty();
}

const std::string& OperatorCall::nameOf(std::size_t operand) const {
    if (!has(operand))
        throw Error(fmt::format("its input {} is missing", operand + 1));
    return m_node.inputs[operand];
}

Value OperatorCall::operator[](std::size_t operand) const {
    return m_environment.value(nameOf(operand), m_builder);
}

std::vector<Value> OperatorCall::operands() const {
    std::vector<Value> values{(*this)[0]};
    while (values.size() < m_node.inputs.size())
        values.push_back((*this)[values.size()]);
    return values;
}

const TensorType& OperatorCall::type(std::size_t operand) const {
    return m_environment.type(nameOf(operand));
}

Value OperatorCall::withAxes(std::size_t operand, Index least) const {
    if (type(operand).rank() < least)
        throw Error(fmt::format("its input '{}' is {}, and must have at least {} axes",
                                nameOf(operand), toString(type(operand).shape), least));
    return (*this)[operand];
}

bool OperatorCall::isConstant(std::size_t operand) const {
    return m_environment.isConstant(nameOf(operand));
}

Tensor OperatorCall::elements(std::size_t operand) const {
    return m_environment.elements(nameOf(operand));
}

std::vector<Index> OperatorCall::integers(std::size_t operand) const {
    if (type(operand).dtype != DType::I64)
        throw Error(fmt::format("its input '{}' must hold integers", nameOf(operand)));
    const Tensor tensor = elements(operand);
    return {tensor.data<Index>(), tensor.data<Index>() + tensor.size()};
}

double OperatorCall::number(std::size_t operand) const {
    if (type(operand).size() != 1)
        throw Error(fmt::format("its input '{}' is {}, and must be one number", nameOf(operand),
                                toString(type(operand).shape)));
    return elements(operand).at(0);
}

Index OperatorCall::integer(std::size_t operand) const {
    number(operand);
    return integers(operand).front();
}

bool OperatorCall::wants(std::size_t result) const {
    return result < resultCount() && m_file.uses.contains(m_node.outputs[result]);
}

bool OperatorCall::flag(std::string_view name, bool fallback) const {
    return attribute<Index>(name, fallback) != 0;
}

Index OperatorCall::axis(Index fallback, Index rank) const {
    return normalizeAxis("axis", attribute<Index>("axis", fallback), rank);
}

std::optional<std::vector<Index>> OperatorCall::list(std::string_view name,
                                                     std::size_t operand) const {
    if (hasAttribute(name))
        return attribute<std::vector<Index>>(name);
    return has(operand) ? std::optional(integers(operand)) : std::nullopt;
}

} // namespace tapewalk::onnx
