#pragma once

#include "ui/layout/layout.h"

#include <optional>

namespace tapewalk::ui {

/// Arranges a small graph without moving the boxes that have a rectangle already: the others go
/// to free places near their neighbours, and the wires go around them all. Nothing if boxes or
/// frames would then overlap, or if a wire finds no way.
std::optional<Scene> layOutInPlace(VisibleGraph visible, const Outline& outline,
                                   const LayoutRequest& request);

} // namespace tapewalk::ui
