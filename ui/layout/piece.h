#pragma once

// A tile as Graphviz sees it: sizes and edges in, positions out. Here x runs along the flow and y
// across it, whichever way the picture faces.

#include <QMarginsF>
#include <QRectF>

#include <cstdint>
#include <vector>

namespace tapewalk::ui {

struct Piece {
    struct Vertex {
        /// A port is where a wire enters from the previous tile, or leaves for the next.
        enum class Role : std::uint8_t { Inner, EntryPort, ExitPort };

        QSize size;
        int cluster = -1;
        Role role = Role::Inner;
    };
    struct Edge {
        int from = 0;
        int to = 0;
        /// How much it matters that it is straight.
        int weight = 1;
        /// The fewest ranks that it spans.
        int length = 1;
    };

    std::vector<Vertex> vertices;
    std::vector<Edge> edges;
    /// For each cluster, in preorder, the one around it, or −1.
    std::vector<int> clusterParents;
    QMarginsF clusterPadding;
    int rankGap = 0;
    int vertexGap = 0;

    int add(const Vertex& vertex) {
        vertices.push_back(vertex);
        return static_cast<int>(vertices.size()) - 1;
    }
};

/// What dot answers.
struct Sketch {
    std::vector<QPointF> centres;
    /// For each edge, a polyline that keeps clear of the vertices.
    std::vector<std::vector<QPointF>> lines;
};

struct PlacedPiece {
    struct Frame {
        QRectF rect;
        int cluster = 0;
    };

    /// Everything lies within this, from the origin.
    QSizeF size;
    std::vector<QRectF> vertices;
    /// One for each cluster, in their order; once it is wrapped, one in each row that it reaches.
    std::vector<Frame> frames;
    /// For each edge, the corners of its curve.
    std::vector<std::vector<QPointF>> routes;

    std::size_t rows = 1;

    /// And sets `size`.
    void moveToOrigin();
};

/// Keeps dot's positions and the side on which it passes each vertex, and redraws its edges as
/// straight lanes that bend only between ranks.
PlacedPiece routePiece(const Piece& piece, const Sketch& sketch);

} // namespace tapewalk::ui
