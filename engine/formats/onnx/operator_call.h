#pragma once

#include "engine/formats/lowerings/arguments.h"
#include "engine/formats/onnx/model_file.h"

namespace tapewalk::onnx {

using namespace lowerings;

/// One node, as its operator's lowering sees it. Whatever is asked for and is not there, or is of
/// another kind, throws an Error.
class OperatorCall {
public:
    /// Where the operands come from, by name.
    class Environment {
    public:
        virtual ~Environment() = default;
        virtual const TensorType& type(const std::string& name) = 0;
        virtual Value value(const std::string& name, GraphBuilder& builder) = 0;
        virtual bool isConstant(const std::string& name) = 0;
        virtual Tensor elements(const std::string& name) = 0;
        virtual void notice(std::string text) = 0;
    };

    OperatorCall(const ModelFile& file, const Node& node, GraphBuilder& builder,
                 Environment& environment)
        : m_file(file), m_node(node), m_builder(builder), m_environment(environment) {}

    GraphBuilder& builder() const { return m_builder; }
    Index opset() const { return m_file.opset; }
    /// The node's place in the model.
    Index position() const { return &m_node - m_file.nodes.data(); }
    void notice(std::string text) const { m_environment.notice(std::move(text)); }

    bool has(std::size_t operand) const;
    Value operator[](std::size_t operand) const;
    /// No value if the operand is left out.
    Value optional(std::size_t operand) const { return has(operand) ? (*this)[operand] : Value(); }
    /// At least one.
    std::vector<Value> operands() const;
    const TensorType& type(std::size_t operand) const;
    /// The operand, which must have `least` axes or more.
    Value withAxes(std::size_t operand, Index least) const;

    /// Whether the operand is the same for every input and every weight.
    bool isConstant(std::size_t operand) const;
    /// The operand's elements. If it is no constant, they are those that today's inputs give it.
    Tensor elements(std::size_t operand) const;
    std::vector<Index> integers(std::size_t operand) const;
    /// The one element of an operand.
    double number(std::size_t operand) const;
    Index integer(std::size_t operand) const;

    std::size_t resultCount() const { return m_node.outputs.size(); }
    /// Whether anything reads a result.
    bool wants(std::size_t result) const;

    bool hasAttribute(std::string_view name) const { return m_node.attributes.contains(name); }
    template <typename T>
    const T& attribute(std::string_view name) const {
        const auto found = m_node.attributes.find(name);
        const T* value =
            found == m_node.attributes.end() ? nullptr : std::get_if<T>(&found->second);
        if (!value)
            throw Error("its attribute '" + std::string(name) +
                        "' is missing or of the wrong type");
        return *value;
    }
    template <typename T>
    T attribute(std::string_view name, const T& fallback) const {
        return hasAttribute(name) ? attribute<T>(name) : fallback;
    }
    bool flag(std::string_view name, bool fallback = false) const;
    /// The attribute "axis", within [0, rank).
    Index axis(Index fallback, Index rank) const;
    /// A list that older opsets give as an attribute and newer ones as an operand.
    std::optional<std::vector<Index>> list(std::string_view name, std::size_t operand) const;

private:
    const std::string& nameOf(std::size_t operand) const;

    const ModelFile& m_file;
    const Node& m_node;
    GraphBuilder& m_builder;
    Environment& m_environment;
};

} // namespace tapewalk::onnx
