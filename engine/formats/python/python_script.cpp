#include "engine/formats/python/python_script.h"

#include "engine/execution/bindings.h"
#include "engine/formats/python/python_library.h"
#include "engine/formats/python_text.h"
#include "engine/tensor/number_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tapewalk {

namespace {

constexpr Index mostScriptBytes = Index{256} << 20;
constexpr std::size_t longestRecipe = 8;

bool isUsersRule(const Step& step) {
    return step.rule != Rule::Source && step.rule != Rule::Jvp && step.rule != Rule::Transpose;
}

bool takesGradient(const ComputeNode& node) {
    return node.isInput() && isFloat(node.type.dtype);
}

class ScriptWriter {
public:
    ScriptWriter(const JointGraph& joint, Framework framework)
        : m_joint(joint), m_graph(joint.graph), m_framework(framework), m_library(framework),
          m_bindings(m_graph), m_identifiers(m_library.names()), m_variables(m_graph.size()),
          m_spelledOut(std::ranges::any_of(joint.steps, isUsersRule)) {
        for (const Input& input : m_graph.inputs)
            m_recipes[input.node] = input.initializer.recipe.get();
    }

    std::string write(const std::string& title) {
        std::string body = "def f(inputs):\n" + statements();
        body += results();
        body += "\n\ninputs = {\n";
        for (const Input& input : m_graph.inputs)
            if (takesGradient(m_graph[input.node]))
                body += fmt::format("    {}: {},\n", keyOf(input.node), leaf(input.node));
        body += "}\n\nif __name__ == \"__main__\":\n";
        body += m_spelledOut
                    ? "    report(*f(inputs))\n"
                    : fmt::format("    report(*differentiate(f, inputs, {}{}))\n",
                                  pythonString(m_joint.outputs[m_joint.chosen].name), seed());
        return fmt::format("# Written by Tapewalk from {}.\n# Prints the outputs, and the "
                           "gradients of {}.\n\n{}{}",
                           pythonString(title), pythonString(m_joint.objective),
                           m_library.preambleFor(body), body);
    }

private:
    std::string keyOf(NodeId input) const { return pythonString(m_joint.names.label(input)); }

    std::string stored(NodeId id) {
        m_storedBytes += m_graph[id].type.bytes();
        if (m_storedBytes > mostScriptBytes)
            throw Error(fmt::format("a script holds at most {} of stored numbers",
                                    formatBytes(mostScriptBytes)));
        return pythonTensor(m_bindings.of(id));
    }

    /// A short recipe of known ops stays a formula, so that `randn` is not written out.
    std::string leaf(NodeId id) {
        const Graph* recipe = m_recipes[id];
        const auto writable = [](const ComputeNode& node) {
            return node.isLiteral() || hasPythonForm(*node.op);
        };
        if (!recipe || recipe->size() > longestRecipe || recipe->nodes.back().isLiteral() ||
            !std::ranges::all_of(recipe->nodes, writable))
            return stored(id);
        std::vector<std::string> expressions;
        const auto nameOf = [&](NodeId operand) {
            const std::string& text = expressions[operand.index()];
            return (*recipe)[operand].isLeaf() ? text : "(" + text + ")";
        };
        for (const ComputeNode& node : recipe->nodes)
            expressions.push_back(
                node.isLiteral() ? "" : pythonExpression(*recipe, node, m_framework, nameOf));
        return expressions.back();
    }

    std::string seed() {
        if (!m_joint.seed)
            return {};
        const Tensor given = m_bindings.of(m_joint.seed);
        return given.identicalTo(Tensor::full(given.type(), 1)) ? "" : ", " + stored(m_joint.seed);
    }

    std::vector<bool> needed() const {
        std::vector<bool> marks(m_graph.size());
        for (const JointGraph::Output& output : m_joint.outputs)
            marks[output.node.index()] = true;
        for (const Input& input : m_graph.inputs)
            if (const NodeId gradient = m_joint.derivative[input.node.index()];
                gradient && m_spelledOut)
                marks[gradient.index()] = true;
        for (std::size_t i = marks.size(); i-- > 0;)
            for (const NodeId input : m_graph.nodes[i].inputs)
                marks[input.index()] = marks[input.index()] || marks[i];
        return marks;
    }

    std::string expression(const ComputeNode& node) {
        if (takesGradient(node))
            return fmt::format("inputs[{}]", keyOf(node.id));
        if (node.isLeaf() && !hasPythonForm(*node.op))
            return leaf(node.id);
        return pythonExpression(m_graph, node, m_framework,
                                [this](NodeId id) { return variable(id); });
    }

    std::string variable(NodeId id) {
        return m_graph[id].isLiteral() ? stored(id) : m_variables[id.index()];
    }

    std::string statements() {
        const std::vector<bool> marks = needed();
        std::string text;
        bool backward = false;
        for (const ComputeNode& node : m_graph.nodes) {
            if (!marks[node.id.index()] || node.isLiteral())
                continue;
            const bool primal = m_joint.primal[node.id.index()];
            if (!primal && !std::exchange(backward, true))
                text += "\n    # A custom rule takes part, so the backward pass is written out.\n";
            const std::string value = expression(node);
            m_variables[node.id.index()] =
                m_identifiers(m_joint.names.isNamed(node.id) ? m_joint.names.label(node.id)
                              : primal                       ? "t"
                                                             : "d");
            text += fmt::format("    {} = {}\n", m_variables[node.id.index()], value);
        }
        return text;
    }

    std::string results() {
        std::string text = "    return {\n";
        for (const auto& [name, node] : m_joint.outputs)
            text += fmt::format("        {}: {},\n", pythonString(name), variable(node));
        if (m_spelledOut) {
            text += "    }, {\n";
            for (const Input& input : m_graph.inputs) {
                const NodeId gradient = m_joint.derivative[input.node.index()];
                if (takesGradient(m_graph[input.node]))
                    text += fmt::format(
                        "        {}: {},\n", keyOf(input.node),
                        gradient ? variable(gradient)
                                 : fmt::format("np.zeros(inputs[{}].shape)", keyOf(input.node)));
            }
        }
        return text + "    }\n";
    }

    const JointGraph& m_joint;
    const Graph& m_graph;
    Framework m_framework;
    PythonLibrary m_library;
    Bindings m_bindings;
    Identifiers m_identifiers;
    std::vector<std::string> m_variables;
    std::unordered_map<NodeId, const Graph*> m_recipes;
    bool m_spelledOut;
    Index m_storedBytes = 0;
};

} // namespace

std::string pythonScript(const JointGraph& joint, Framework framework, const std::string& title) {
    if (!joint.cannotRun.empty())
        throw Error(joint.cannotRun);
    if (joint.mode != Mode::Reverse)
        throw Error("a script gives gradients, so it is written from reverse mode");
    return ScriptWriter(joint, framework).write(title);
}

} // namespace tapewalk
