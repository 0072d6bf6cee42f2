#pragma once

#include "ui/canvas/drawing.h"

namespace tapewalk::ui {

/// A graph that must be shrunk further than this to fit is not worth showing whole.
constexpr double leastWholeZoom = 0.72;

/// Gives a drawing that has its walk, arrangement and outline the folding, the style and the scene
/// that show the most of it within its room. `previous` may be null.
void fitIntoRoom(Drawing& drawing, const Drawing* previous, Graphviz& graphviz,
                 const std::stop_token& stop);

} // namespace tapewalk::ui
