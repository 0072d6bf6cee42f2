#include "engine/debugger/math_style.h"

namespace tapewalk {

Formula valueName(const JointGraph& joint, NodeId node, std::optional<Index> element) {
    const ComputeNode& computed = joint.graph[node];
    if (computed.isLiteral())
        return Formula::number(computed.attributes.real);
    const std::string& label = joint.names.label(node);
    return Formula::name(label.empty() ? computed.op->name : label)
        .at(element, computed.type.shape);
}

Formula derivativeName(const JointGraph& joint, NodeId node, const MathStyle& style,
                       std::optional<Index> element) {
    const bool reverse = joint.mode == Mode::Reverse;
    if (style.derivatives == MathStyle::Derivatives::Partial) {
        const Formula name = valueName(joint, node, element), seeded = seededName(joint);
        return reverse ? partialDerivative(seeded, name, style.stacked)
                       : partialDerivative(name, seeded, style.stacked);
    }
    const Formula name = valueName(joint, node);
    if (style.derivatives == MathStyle::Derivatives::Bar)
        return Formula::accented(name.text, reverse).at(element, joint.graph[node].type.shape);
    const Formula owner = name.within(Notation::Atom),
                  member = Formula::words(reverse ? ".grad" : ".tangent");
    return Formula{owner.text + member.text, owner.tex + member.tex}.at(
        element, joint.graph[node].type.shape);
}

Formula partialDerivative(const Formula& of, const Formula& by, bool stacked) {
    const Formula above = of.within(Notation::Atom), below = by.within(Notation::Atom);
    return {"∂" + above.text + "/∂" + below.text,
            stacked ? "\\frac{\\partial " + above.tex + "}{\\partial " + below.tex + '}'
                    : "\\partial " + above.tex + "/\\partial " + below.tex,
            Notation::Power};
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
