#pragma once

#include "ui/layout/scene.h"

namespace tapewalk::ui {

/// The boxes and wires that a folding leaves, with no geometry yet. Boxes are in reading order:
/// each open group's are together, a leaf comes just before its first reader, and nearly every
/// wire runs forwards.
struct VisibleGraph {
    VisibleGraph(const Graph& graph, const Outline& outline, const std::vector<bool>& folded);

    Scene scene;
    /// For each box, the innermost open group around it.
    std::vector<GroupId> parents;
    /// For each open group, its boxes.
    std::vector<Tile::Range> extents;
};

} // namespace tapewalk::ui
