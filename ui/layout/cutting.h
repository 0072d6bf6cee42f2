#pragma once

#include "ui/layout/visible_graph.h"

namespace tapewalk::ui {

/// A graph of more boxes than this is cut into tiles, of about `tileBoxes` each.
constexpr std::uint32_t largestWhole = 200;
constexpr std::uint32_t tileBoxes = 72;

/// An open group that would fit in a tile is never cut.
inline bool spansTiles(const VisibleGraph& visible, GroupId group) {
    const Tile::Range extent = visible.extents[group.index()];
    return group == Outline::root ||
           (visible.scene.boxes.size() > largestWhole && extent.end - extent.begin > tileBoxes);
}

/// Divides the boxes and wires among tiles that are quick to lay out, cutting where few wires
/// cross, and turns into stubs the wires that would make a tile slow or tangled. A wire that is
/// left runs forwards, within a tile or to the next.
void cutIntoTiles(VisibleGraph& visible, const Outline& outline);

} // namespace tapewalk::ui
