#pragma once

#include "ui/layout/layout.h"
#include "ui/layout/visible_graph.h"

#include <map>

namespace tapewalk::ui {

/// Which part of a tile's piece stands for what. Its first vertices are the tile's boxes.
struct PieceKey {
    struct TagVertex {
        Tag tag;
        int vertex = 0;
    };

    /// For each of the tile's wires, the edge by which it arrives.
    std::vector<int> edgeOfWire;
    /// For each box that has a wire to the next tile, the edge to its port.
    std::map<BoxId, int> exitEdges;
    /// For each box of the previous tile that has a wire to this one, its port.
    std::map<BoxId, int> entryPorts;
    std::vector<TagVertex> tags;
    std::vector<GroupId> clusters;
};

/// What a frame adds around its contents, with x along the flow.
QMarginsF frameMargins(Orientation orientation);

std::pair<Piece, PieceKey> pieceOfTile(const VisibleGraph& visible, const Outline& outline,
                                       const LayoutRequest& request, std::size_t tile);

} // namespace tapewalk::ui
