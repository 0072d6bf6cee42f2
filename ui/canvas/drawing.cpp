#include "ui/canvas/drawing.h"

#include "ui/canvas/fitting.h"
#include "ui/canvas/wire_labels.h"

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {
namespace {

void addGates(Drawing& drawing) {
    const Lettering lettering;
    drawing.gates.reserve(drawing.scene->boxes.size());
    for (const Box& box : drawing.scene->boxes) {
        const Form form = drawing.formOf(box, lettering);
        drawing.gates.push_back({form.body.translated(box.rect.topLeft()), form.radius});
    }
    for (const Wire& wire : drawing.scene->wires)
        drawing.gates[wire.from.index()].wires += !wire.stub;
    drawing.wireLabels = placeLocalDerivatives(drawing, lettering);
}

} // namespace

BoxId Drawing::boxOf(GroupId group) const {
    const BoxId box = scene->boxOf((*outline)[group].result);
    const GroupId folded = box ? (*scene)[box].folded : GroupId();
    return folded && outline->contains(folded, group) ? box : BoxId();
}

QRectF Drawing::rectOf(GroupId group) const {
    if (const BoxId box = boxOf(group))
        return (*scene)[box].rect;
    const auto frame = std::ranges::find(scene->frames, group, &GroupFrame::group);
    return frame == scene->frames.end() ? scene->bounds : frame->rect;
}

Form Drawing::formOf(const Box& box, const Lettering& lettering) const {
    return {walk->joint(), Caption(walk->joint(), *outline, box), box, style, lettering};
}

QPainterPath Drawing::curveOf(const Wire& wire) const {
    const std::span<const QPointF> corners = scene->cornersOf(wire);
    if (gates.empty())
        return scene->curveThrough(corners);
    std::vector<QPointF> points(corners.begin(), corners.end());
    if (!wire.stub)
        points.insert(points.begin(), {gates[wire.from.index()].body.right(), points.front().y()});
    // It ends on the rounded side of its reader.
    const auto& [body, radius, wires] = gates[wire.to.index()];
    const double half = body.height() / 2;
    const double y = std::clamp(points.back().y() - body.center().y(), 3 - half, half - 3);
    const double rise = std::max(0.0, std::abs(y) - (half - radius));
    const QPointF end(body.left() + radius - std::sqrt(radius * radius - rise * rise),
                      body.center().y() + y);
    points.back().setY(end.y());
    points.push_back(end);
    return scene->curveThrough(points);
}

std::shared_ptr<const Drawing> makeDrawing(std::shared_ptr<const Walk> walk,
                                           const Arrangement& arrangement, Graphviz& graphviz,
                                           const Drawing* previous, const std::stop_token& stop) {
    const JointGraph& joint = walk->joint();
    const bool sameGraph = previous && previous->walk->problem() == walk->problem();
    Drawing drawing{std::move(walk), arrangement};
    drawing.outline = sameGraph ? previous->outline : std::make_shared<const Outline>(joint);
    if (sameGraph && previous->arrangement == arrangement) {
        drawing.folding = previous->folding;
        drawing.style = previous->style;
        drawing.scene = previous->scene;
    } else {
        fitIntoRoom(drawing, previous, graphviz, stop);
    }
    if (drawing.style.circuit)
        addGates(drawing);
    drawing.totals = FoldTotals(*drawing.walk, *drawing.scene);
    return std::make_shared<const Drawing>(std::move(drawing));
}

} // namespace tapewalk::ui
