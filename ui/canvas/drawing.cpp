#include "ui/canvas/drawing.h"

#include "ui/canvas/caption.h"
#include "ui/layout/layout.h"

#include <algorithm>

namespace tapewalk::ui {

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

std::shared_ptr<const Drawing> makeDrawing(std::shared_ptr<const Walk> walk,
                                           const Arrangement& arrangement, Graphviz& graphviz,
                                           const Drawing* previous, const std::stop_token& stop) {
    const JointGraph& joint = walk->joint();
    const bool sameGraph = previous && previous->walk->problem() == walk->problem();
    Drawing drawing{std::move(walk), arrangement};
    drawing.outline = sameGraph ? previous->outline : std::make_shared<const Outline>(joint);
    if (sameGraph && previous->arrangement == arrangement) {
        drawing.scene = previous->scene;
    } else {
        const Lettering lettering;
        const auto caption = [&](const Box& box) { return Caption(joint, *drawing.outline, box); };
        const LayoutRequest request{
            arrangement.folding, arrangement.orientation,
            [&](const Box& box) { return caption(box).boxSize(lettering); },
            [&](const Box& box) { return caption(box).tagSize(lettering); }};
        drawing.scene = std::make_shared<const Scene>(
            layOut(joint.graph, *drawing.outline, request, graphviz, stop));
    }
    drawing.totals = FoldTotals(*drawing.walk, *drawing.scene);
    return std::make_shared<const Drawing>(std::move(drawing));
}

} // namespace tapewalk::ui
