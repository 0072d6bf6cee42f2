#pragma once

#include "ui/layout/outline.h"

#include <QPainterPath>
#include <QRectF>

#include <algorithm>
#include <climits>
#include <span>

namespace tapewalk::ui {

using BoxId = Id<struct BoxTag>;
using WireId = Id<struct WireTag>;

enum class Orientation : std::uint8_t { LeftToRight, TopDown };

inline double zoomToFit(QSizeF size, QSizeF room) {
    return std::min(room.width() / size.width(), room.height() / size.height());
}

/// A node, or a folded group.
struct Box {
    QRectF rect;
    /// For a folded group, its result.
    NodeId node;
    GroupId folded;
    /// How many of the wires that leave it are stubs.
    std::uint32_t stubs = 0;
};

/// One operand of one node, or all that passes between two boxes of which one is folded.
struct Wire {
    BoxId from;
    BoxId to;
    /// A stub does not start at `from`, but at a tag beside `to`.
    bool stub = false;
    /// Its corners in Scene::corners. Stubs that share a tag share them.
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
};

/// Stands in for the far end of stubs.
struct Tag {
    QRectF rect;
    /// The first of its stubs, and how many it has.
    WireId wire;
    std::uint32_t count = 1;
};

/// The border of an open group. A group that runs over several rows has one in each.
struct GroupFrame {
    QRectF rect;
    GroupId group;
};

/// A piece of the picture: a few dozen neighbouring boxes, and the wires that end at them. Tiles
/// are the spatial index: a query tests their bounds, and then what those that it meets hold.
struct Tile {
    struct Range {
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
    };

    /// Around its boxes, tags and frames.
    QRectF body;
    /// Around its wires too.
    QRectF bounds;
    Range boxes;
    Range wires;
    Range tags;
    Range frames;
};

/// Where everything is, in pixels at zoom 1. It knows nothing of values, plans or the cursor.
struct Scene {
    static constexpr double framePadding = 8;
    static constexpr double frameHeader = 30;
    /// How far a U-turn reaches past its corners.
    static constexpr double turnReach = 9;
    /// What `bounds` leaves around the boxes and corners, for badges, halos and U-turns.
    static constexpr QMarginsF margins{turnReach + 1, 13, turnReach + 1, 8};

    Orientation orientation = Orientation::LeftToRight;
    QRectF bounds;
    /// How many rows a single tile was wrapped into.
    std::size_t rows = 1;
    /// An open group that lies deeper than this has no frame.
    int deepestFrame = INT_MAX;
    std::vector<Box> boxes;
    /// In the order of the boxes at which they end.
    std::vector<Wire> wires;
    std::vector<QPointF> corners;
    std::vector<Tag> tags;
    /// First those of the tiles, then those that span tiles, each before those within it.
    std::vector<GroupFrame> frames;
    std::vector<Tile> tiles;
    /// For each node, the box that shows or hides it. None if it is not drawn.
    std::vector<BoxId> boxOfNode;
    /// The wire of each operand of each node, from firstOperand[node] on.
    std::vector<WireId> operandWires;
    std::vector<std::uint32_t> firstOperand;

    const Box& operator[](BoxId id) const { return boxes[id.index()]; }
    const Wire& operator[](WireId id) const { return wires[id.index()]; }
    BoxId boxOf(NodeId node) const { return node ? boxOfNode[node.index()] : BoxId(); }
    /// None if the operand is a literal, or lies in the same folded box as its reader.
    WireId wireOf(NodeId reader, std::size_t position) const;
    std::span<const Wire> wiresInto(BoxId box) const;
    /// Takes time in proportion to all wires.
    std::vector<WireId> wiresOutOf(BoxId box) const;
    WireId idOf(const Wire& wire) const { return WireId(&wire - wires.data()); }

    std::vector<const Tile*> tilesIn(const QRectF& area) const;
    /// Each before those within it.
    std::vector<const GroupFrame*> framesIn(const QRectF& area) const;
    BoxId boxAt(QPointF point) const;
    const Tag* tagAt(QPointF point) const;
    /// The innermost.
    const GroupFrame* frameAt(QPointF point) const;

    std::span<const QPointF> cornersOf(const Wire& wire) const {
        return std::span(corners).subspan(wire.begin, wire.end - wire.begin);
    }
    /// The unit vector along which values travel.
    QPointF flow() const {
        return orientation == Orientation::LeftToRight ? QPointF(1, 0) : QPointF(0, 1);
    }
    /// Where wires leave a box, and the middle of the side at which they arrive.
    QPointF exitOf(const QRectF& box) const;
    QPointF entryOf(const QRectF& box) const;
    /// A smooth line that runs with the flow at each corner, or against it between two U-turns.
    QPainterPath curveThrough(std::span<const QPointF> points) const;
    /// The whole way from box to box, even for a stub.
    QPainterPath fullCurve(const Wire& wire) const;
};

} // namespace tapewalk::ui
