#include "engine/debugger/math_style.h"

#include "engine/tensor/number_text.h"

namespace tapewalk {
namespace {

Formula elementOf(const Formula& name, const ComputeNode& node, std::optional<Index> element) {
    if (!element || node.type.rank() == 0)
        return name;
    const Formula whole = name.within(Notation::Atom);
    const std::string index = formatElement(*element, node.type.shape);
    return {whole.text + index, whole.tex + index};
}

/// An unnamed node's label is its expression, in which a long operand is left out.
Formula expressionName(const JointGraph& joint, const ComputeNode& node) {
    const std::string& label = joint.names.label(node.id);
    std::vector<Formula> operands;
    operands.reserve(node.inputs.size());
    for (const NodeId input : node.inputs) {
        const std::string& part = joint.names.label(input);
        const bool spelled = part.size() < label.size() && label.find(part) != std::string::npos;
        operands.push_back(spelled ? valueName(joint, input) : Formula{"…", "\\ldots"});
    }
    Formula formula = Formula::of(node, operands);
    return formula.text == label
               ? formula
               : Formula{label, Formula::words(label).tex, node.op->notation.level};
}

} // namespace

Formula valueName(const JointGraph& joint, NodeId node, std::optional<Index> element) {
    const ComputeNode& computed = joint.graph[node];
    if (computed.isLiteral())
        return Formula::number(computed.attributes.real);
    const std::string& label = joint.names.label(node);
    if (!label.empty() && !joint.names.isNamed(node) && !computed.isLeaf())
        return elementOf(expressionName(joint, computed), computed, element);
    return elementOf(Formula::name(label.empty() ? computed.op->name : label), computed, element);
}

Formula derivativeName(const JointGraph& joint, NodeId node, const MathStyle& style,
                       std::optional<Index> element) {
    const bool reverse = joint.mode == Mode::Reverse;
    if (style.derivatives == MathStyle::Derivatives::Partial) {
        const Formula name = valueName(joint, node, element), seeded = seededName(joint);
        return reverse ? partialDerivative(seeded, name) : partialDerivative(name, seeded);
    }
    const Formula name = valueName(joint, node);
    if (style.derivatives == MathStyle::Derivatives::Bar)
        return elementOf(Formula::accented(name.text, reverse), joint.graph[node], element);
    const Formula owner = name.within(Notation::Atom),
                  member = Formula::words(reverse ? ".grad" : ".tangent");
    return elementOf({owner.text + member.text, owner.tex + member.tex}, joint.graph[node],
                     element);
}

Formula partialDerivative(const Formula& of, const Formula& by) {
    const Formula above = of.within(Notation::Atom), below = by.within(Notation::Atom);
    return {"∂" + above.text + "/∂" + below.text,
            "\\frac{\\partial " + above.tex + "}{\\partial " + below.tex + '}', Notation::Power};
}

bool isSeededNameMadeUp(const JointGraph& joint) {
    return joint.seed && (joint.seedGiven || joint.graph[joint.seed].type.size() != 1);
}

Formula seededName(const JointGraph& joint) {
    const bool reverse = joint.mode == Mode::Reverse;
    if (isSeededNameMadeUp(joint) || joint.outputs.empty() || (!reverse && !joint.direction))
        return reverse ? Formula{"ℓ", "\\ell"} : Formula{"τ", "\\tau"};
    return reverse ? Formula::name(joint.outputs[joint.chosen].name)
                   : valueName(joint, joint.direction);
}

} // namespace tapewalk
