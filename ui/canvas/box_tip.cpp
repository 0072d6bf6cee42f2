#include "ui/canvas/box_tip.h"

#include "engine/debugger/explanation.h"
#include "engine/tensor/number_text.h"
#include "ui/canvas/caption.h"
#include "ui/document/wording.h"
#include "ui/theme/text.h"

namespace tapewalk::ui {

QString BoxTip::of(const Drawing& drawing, const Moment& moment, BoxId box) {
    constexpr qsizetype longestLine = 200;
    const JointGraph& joint = drawing.walk->joint();
    const NodeId node = (*drawing.scene)[box].node;
    QStringList lines;
    if ((*drawing.scene)[box].folded) {
        const Caption caption(joint, *drawing.outline, (*drawing.scene)[box]);
        const FoldTotal total = drawing.totals.at(box, moment.snapshot.cursor().step);
        lines << tr("%1: %2. Double-click to open it.").arg(caption.name, caption.detail);
        if (moment.memory && moment.snapshot.plan())
            lines << tr("It holds %1 now. Values recomputed so far: %2.")
                         .arg(qs(formatBytes(total.bytes)))
                         .arg(total.recomputes);
        lines << QString() << tr("Its last node:");
    }
    const TensorType& type = joint.graph[node].type;
    QStringList facts{qs(typeLabel(joint.graph[node]))};
    if (moment.memory)
        facts << qs(formatBytes(type.bytes())) << Wording::status(moment.snapshot.state(node));
    const auto contents = [&](Facet facet) {
        return Wording::contents(moment.snapshot.read(node, facet), facet);
    };
    lines << qs(definitionOf(joint, node)).left(longestLine) << facts.join(" · ")
          << tr("Value: %1").arg(contents(Facet::Value))
          << derivativeText(joint, node) + ": " + contents(Facet::Derivative);
    if (const std::string provenance = provenanceOf(joint, node); !provenance.empty())
        lines << qs(provenance);
    if (const SourceSpan place = joint.graph[node].origin.place; place.file)
        lines << tr("Written on %1.").arg(qs(toString(place)));
    if (moment.kinks.contains(box))
        lines << tr("The function has a kink at this value. It has no true derivative here, so a "
                    "conventional one is used.");
    if (const std::uint32_t stubs = (*drawing.scene)[box].stubs)
        lines << tr("Some wires from this node are too long to draw (%1). Each starts at a small "
                    "tag with its name.")
                     .arg(stubs);
    return lines.join('\n');
}

QString BoxTip::of(const Drawing& drawing, const Tag& tag) {
    const Scene& scene = *drawing.scene;
    const QString name =
        Caption(drawing.walk->joint(), *drawing.outline, scene[scene[tag.wire].from]).name;
    return tag.count == 1
               ? tr("%1, which is drawn elsewhere. Click to go there.").arg(name)
               : tr("%1 and %2 more, which are drawn elsewhere.").arg(name).arg(tag.count - 1);
}

} // namespace tapewalk::ui
