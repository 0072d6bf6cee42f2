#pragma once

#include "ui/layout/scene.h"

namespace tapewalk::ui {

/// The boxes and wires that a folding leaves, with no geometry yet. Boxes are in reading order:
/// each open group's are together, a leaf comes just before its first reader, and nearly every
/// wire runs forwards.
struct VisibleGraph {
    VisibleGraph(const Graph& graph, const Outline& outline, const std::vector<bool>& folded);

    /// The groups below that depth stay open, and their boxes join the frame around them. The
    /// graph must be small enough for one tile.
    void dropFramesBelow(int depth, const Outline& outline);

    Scene scene;
    /// For each box, the innermost open group around it.
    std::vector<GroupId> parents;
    /// For each box, whether it is an input or a constant.
    std::vector<bool> leaves;
    /// For each open group, its boxes.
    std::vector<Tile::Range> extents;
};

} // namespace tapewalk::ui
