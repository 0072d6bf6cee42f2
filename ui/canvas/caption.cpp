#include "ui/canvas/caption.h"

#include "engine/debugger/explanation.h"
#include "engine/debugger/formula.h"
#include "engine/tensor/number_text.h"
#include "ui/theme/text.h"

#include <QRegularExpression>

#include <algorithm>

namespace tapewalk::ui {
namespace {

/// On one line, with squares and cubes raised.
QString tidied(const QString& expression) {
    static const QRegularExpression square(R"(\^2(?![\d.e]))"), cube(R"(\^3(?![\d.e]))");
    return expression.simplified().replace(square, "²").replace(cube, "³");
}

/// As on a whiteboard: a number that an op has as an operand is part of its sign.
QString symbolOf(const JointGraph& joint, const ComputeNode& node) {
    constexpr qsizetype longestSymbol = 12;
    const auto isLiteral = [&](NodeId input) { return joint.graph[input].isLiteral(); };
    const auto operand = [&](NodeId input) {
        return isLiteral(input) ? qs(formatNumber(joint.graph[input].attributes.real, 4))
                                : QStringLiteral("x");
    };
    const Notation& notation = node.op->notation;
    const QString sign = qs(notation.text.starts_with("σ") ? "σ"
                            : notation.symbol.empty()      ? node.op->name
                                                           : notation.symbol);
    QString symbol = sign;
    const bool commutes = sign == u"+" || sign == u"×";
    const std::ptrdiff_t literals = std::ranges::count_if(node.inputs, isLiteral);
    if (literals == 1 && node.inputs.size() == 2 &&
        (commutes || (isLiteral(node.inputs[1]) && (sign == u"−" || sign == u"÷")))) {
        const QString number = operand(node.inputs[isLiteral(node.inputs[0]) ? 0 : 1]);
        symbol += number.startsWith('-') && sign != u"×" ? '(' + number + ')' : number;
    } else if (literals > 0 || (node.inputs.size() == 1 && sign == u"−")) {
        symbol = tidied(spelledWith(node, operand)).remove(' ');
    }
    return symbol.size() > longestSymbol ? sign : symbol.replace("(-", "(−").replace("×-", "×−");
}

} // namespace

Caption::Caption(const JointGraph& joint, const Outline& outline, const Box& box)
    : folded(box.folded) {
    const ComputeNode& node = joint.graph[box.node];
    shape = shapeLabel(node);
    if (folded) {
        const Group& group = outline[box.folded];
        name = qs(group.label).simplified();
        detail = !group.content.empty() ? qs(group.content).simplified()
                 : group.size == 1      ? tr("1 node")
                                        : tr("%1 nodes").arg(group.size);
        return;
    }
    name = tidied(qs(joint.names.label(node.id)));
    named = joint.names.isNamed(node.id);
    op = qs(node.op->name);
    if (node.isLeaf()) {
        detail = !named ? QString() : node.isInput() ? tr("input") : tr("constant");
        brief = op = named ? QString() : name;
        return;
    }
    const auto isShort = [&](NodeId input) {
        return joint.names.isNamed(input) || joint.graph[input].isLiteral();
    };
    brief = tidied(spelledWith(node, [&](NodeId input) {
        return isShort(input) ? qs(joint.names.label(input)) : QStringLiteral("…");
    }));
    if (node.inputs.size() > 1 && std::ranges::none_of(node.inputs, isShort))
        brief = op;
    const auto nameOf = [&](NodeId input) { return valueName(joint, input); };
    if (named)
        detail = "= " + tidied(qs(Formula::applied(node, nameOf).text));
    if (node.type.rank() == 0)
        symbol = symbolOf(joint, node);
}

QStringList Caption::asides() const {
    if (detail.isEmpty())
        return {};
    return op.isEmpty() ? QStringList{detail} : QStringList{detail, brief == op ? op : "= " + brief, op};
}

QString spelledWith(const ComputeNode& node, const std::function<QString(NodeId)>& nameOf) {
    constexpr std::size_t mostSpelled = 6;
    if (node.inputs.size() > mostSpelled)
        return qs(node.op->name) + "(…)";
    return qs(Formula::applied(node, [&](NodeId input) {
                  return Formula{nameOf(input).toStdString()};
              }).text);
}

QString shapeLabel(const ComputeNode& node) {
    if (node.type.rank() == 0)
        return {};
    const QString type = qs(typeLabel(node));
    const QString extents = type.mid(type.indexOf('[') + 1).chopped(1);
    return node.type.rank() == 1 ? Caption::tr("length %1").arg(extents) : extents;
}

QString kindOfGroup(const Group& group) {
    if (group.checkpoint && !group.label.starts_with("checkpoint"))
        return Caption::tr("checkpoint");
    if (group.kind == Scope::Kind::Custom)
        return Caption::tr("custom");
    if (group.kind == Scope::Kind::Derivative)
        return Caption::tr("derivative");
    if (group.kind != Scope::Kind::Iteration)
        return {};
    return group.repeats > 0 ? Caption::tr("loop") : Caption::tr("iteration");
}

} // namespace tapewalk::ui
