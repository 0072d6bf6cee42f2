#pragma once

#include "ui/layout/folding.h"
#include "ui/layout/graphviz.h"
#include "ui/layout/scene.h"

namespace tapewalk::ui {

struct LayoutRequest {
    Folding folding;
    Orientation orientation = Orientation::LeftToRight;
    /// The size of a box, and of a tag that stands in for it. Neither may depend on values, and
    /// both must be even.
    std::function<QSize(const Box&)> boxSize;
    std::function<QSize(const Box&)> tagSize;
};

/// Arranges the forward graph. The same graph, folding and sizes give the same scene. It blocks,
/// and throws what Graphviz::place() throws.
Scene layOut(const Graph& graph, const Outline& outline, const LayoutRequest& request,
             Graphviz& graphviz, const std::stop_token& stop = {});

} // namespace tapewalk::ui
