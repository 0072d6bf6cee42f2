#pragma once

#include "ui/layout/graphviz.h"
#include "ui/layout/visible_graph.h"

#include <functional>

namespace tapewalk::ui {

struct LayoutRequest {
    Orientation orientation = Orientation::LeftToRight;
    /// A graph that is one tile wraps so as to be as large as it can in this.
    QSizeF room;
    /// Between boxes, along the flow and across it.
    int rankGap = 0;
    int vertexGap = 0;
    QMarginsF margins = Scene::margins;
    /// The size of a box, and of a tag that stands in for it. Neither may depend on values, and
    /// both must be even.
    std::function<QSize(const Box&)> boxSize;
    std::function<QSize(const Box&)> tagSize;
};

/// Arranges the forward graph. The same graph and request give the same scene. It blocks,
/// and throws what Graphviz::place() throws.
Scene layOut(VisibleGraph visible, const Outline& outline, const LayoutRequest& request,
             Graphviz& graphviz, const std::stop_token& stop = {});

} // namespace tapewalk::ui
