#include "ui/canvas/caption.h"

#include "engine/debugger/explanation.h"
#include "engine/debugger/formula.h"
#include "ui/theme/text.h"

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {
namespace {

constexpr qsizetype longestFormula = 18;

/// In full if that is short. Otherwise the op, with its literals if it has any.
QString formulaOf(const JointGraph& joint, const ComputeNode& node) {
    const auto label = [&](NodeId input) { return qs(joint.names.label(input)); };
    const auto isLiteral = [&](NodeId input) { return joint.graph[input].isLiteral(); };
    if (const QString full = spelledWith(node, label); full.size() <= longestFormula)
        return "= " + full;
    if (std::ranges::none_of(node.inputs, isLiteral))
        return qs(node.op->name);
    return "= " + spelledWith(node, [&](NodeId input) {
               return isLiteral(input) ? label(input) : QStringLiteral("…");
           });
}

/// Few distinct widths make a tidy picture, and let tiles that are alike share a layout.
int steppedWidth(double needed, int least, int step, int most) {
    return std::clamp(least + step * static_cast<int>(std::ceil((needed - least) / step)), least,
                      most);
}

} // namespace

Caption::Caption(const JointGraph& joint, const Outline& outline, const Box& box)
    : folded(box.folded) {
    const ComputeNode& node = joint.graph[box.node];
    if (folded) {
        const Group& group = outline[box.folded];
        name = qs(group.label);
        detail = !group.content.empty() ? qs(group.content)
                 : group.size == 1      ? tr("1 node")
                                        : tr("%1 nodes").arg(group.size);
    } else {
        name = qs(joint.names.label(node.id));
        detail = node.isInput()          ? tr("input")
                 : !node.isLeaf()        ? formulaOf(joint, node)
                 : node.type.rank() == 0 ? tr("constant")
                                         : qs(node.op->name);
    }
    name = name.simplified();
    distantName = folded || joint.names.isNamed(node.id) ? name : qs(node.op->name);
    detail = detail.simplified();
    shape = shapeLabel(node);
}

QSize Caption::boxSize(const Lettering& lettering) const {
    const double heading = lettering.width(Lettering::Name, name) + 6 + folded * foldSignRoom +
                           lettering.width(Lettering::Formula, detail);
    const double body =
        shape.isEmpty() ? 0 : lettering.width(Lettering::Formula, shape) + heatMapWidth + 8;
    return {steppedWidth(std::max(heading, body) + 2 * inset,
                         folded            ? 180
                         : shape.isEmpty() ? 132
                                           : 156,
                         24, 252),
            folded ? 90 : 70};
}

QSize Caption::tagSize(const Lettering& lettering) const {
    return {steppedWidth(lettering.width(Lettering::Formula, name) + 2 * inset, 60, 36, 132), 22};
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
    return type.mid(isFloat(node.type.dtype) ? type.indexOf('[') : 0);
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
