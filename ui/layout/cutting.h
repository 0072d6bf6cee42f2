#pragma once

#include "ui/layout/visible_graph.h"

namespace tapewalk::ui {

/// An open group of more boxes than this is cut into tiles. A smaller one never is.
constexpr std::uint32_t largestWhole = 150;

inline bool spansTiles(const VisibleGraph& visible, GroupId group) {
    const Tile::Range extent = visible.extents[group.index()];
    return group == Outline::root || extent.end - extent.begin > largestWhole;
}

/// Divides the boxes and wires among tiles that are quick to lay out, cutting where few wires
/// cross, and turns into stubs the wires that would make a tile slow or tangled. A wire that is
/// left runs forwards, within a tile or to the next.
void cutIntoTiles(VisibleGraph& visible, const Outline& outline);

} // namespace tapewalk::ui
