// Folding leaves a graph of boxes, which is cut into tiles. Graphviz places each distinct tile, and
// the tiles are then set like words in a paragraph: side by side along the flow, and wrapped into
// rows when one line would be too long to take in. A graph that is a single tile is wrapped within
// that tile. Until the last moment x runs along the flow.

#include "ui/layout/layout.h"

#include "ui/layout/cutting.h"
#include "ui/layout/tile_piece.h"
#include "ui/layout/wrapping.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace tapewalk::ui {
namespace {

constexpr double tileGap = 32;
constexpr double rowGap = 110;
constexpr double returnLaneSpacing = 8;

class Paragraph {
public:
    Paragraph(VisibleGraph& visible, const Outline& outline, std::vector<PieceKey> keys,
              std::vector<std::shared_ptr<const PlacedPiece>> placed)
        : m_visible(visible), m_scene(visible.scene), m_outline(outline), m_keys(std::move(keys)),
          m_placed(std::move(placed)), m_slots(m_placed.size()) {
        findSpanningGroups();
        breakRows();
        for (std::size_t tile = 0; tile < m_slots.size(); ++tile)
            setTile(tile);
        frameSpanningGroups();
    }

private:
    struct Slot {
        /// The groups around it that span tiles, outermost first.
        std::vector<GroupId> groups;
        QPointF origin;
        std::size_t row = 0;
    };

    void findSpanningGroups() {
        for (std::size_t tile = 0; tile < m_slots.size(); ++tile) {
            for (GroupId group = m_visible.parents[m_scene.tiles[tile].boxes.begin];
                 group != Outline::root; group = m_outline[group].parent)
                if (spansTiles(m_visible, group))
                    m_slots[tile].groups.push_back(group);
            std::ranges::reverse(m_slots[tile].groups);
        }
    }

    /// The room that a tile's spanning frames need on each side of it.
    double frameRoom(std::size_t tile) const {
        return Scene::frameHeader * m_slots[tile].groups.size();
    }

    /// A length that gives the whole picture about the shape of a screen.
    double rowLength() const {
        double area = 0;
        for (const auto& piece : m_placed)
            area += (piece->size.width() + tileGap) * (piece->size.height() + rowGap);
        return std::sqrt(area * (m_scene.orientation == Orientation::LeftToRight ? 2.0 : 0.6));
    }

    double gapBefore(std::size_t tile) const {
        const std::vector<GroupId>& before = m_slots[tile - 1].groups;
        const std::vector<GroupId>& after = m_slots[tile].groups;
        const auto [closed, opened] = std::ranges::mismatch(before, after);
        return tileGap + Scene::frameHeader * ((before.end() - closed) + (after.end() - opened));
    }

    /// Across the flow, from the middle of its row: so that a wire from the previous tile runs
    /// straight, as long as the tile still touches the middle.
    double offsetInRow(std::size_t tile) const {
        const double height = m_placed[tile]->size.height();
        if (m_slots[tile].origin.x() == 0 || m_keys[tile].entryPorts.empty())
            return -std::round(height / 2);
        const auto& [box, port] = *m_keys[tile].entryPorts.rbegin();
        const double leaves = m_slots[tile - 1].origin.y() + exitRoute(tile - 1, box).back().y();
        const double aligned = leaves - m_placed[tile]->vertices[port].center().y();
        return aligned > -height && aligned < 0 ? aligned : -std::round(height / 2);
    }

    void breakRows() {
        const double length = rowLength();
        for (std::size_t begin = 0, end = 0; begin < m_slots.size(); begin = end) {
            QRectF row;
            double x = 0;
            do {
                m_slots[end].row = m_rows.size();
                m_slots[end].origin.setX(x);
                m_slots[end].origin.setY(offsetInRow(end));
                const double room = frameRoom(end);
                row |= bodyOf(end).adjusted(-room, -room, room, room);
                x += m_placed[end]->size.width();
                x += ++end < m_slots.size() ? gapBefore(end) : 0;
            } while (end < m_slots.size() && x + m_placed[end]->size.width() / 2 < length);
            const double shift = (m_rows.empty() ? 0 : m_rows.back().bottom() + rowGap) - row.top();
            for (std::size_t tile = begin; tile < end; ++tile)
                m_slots[tile].origin.ry() += shift;
            m_rows.push_back(row.translated(0, shift));
        }
    }

    QRectF bodyOf(std::size_t tile) const { return {m_slots[tile].origin, m_placed[tile]->size}; }

    const std::vector<QPointF>& exitRoute(std::size_t tile, BoxId box) const {
        return m_placed[tile]->routes[m_keys[tile].exitEdges.at(box)];
    }

    QPointF facing(QPointF point) const {
        return m_scene.orientation == Orientation::LeftToRight ? point : point.transposed();
    }

    QRectF facing(const QRectF& rect) const {
        return {facing(rect.topLeft()), facing(rect.bottomRight())};
    }

    void addCorners(const std::vector<QPointF>& route, QPointF origin) {
        for (const QPointF corner : route)
            m_scene.corners.push_back(facing(corner + origin));
    }

    /// The way from a box of the previous tile to this tile's port for it.
    void addApproach(std::size_t tile, BoxId from, QPointF port) {
        const Slot& previous = m_slots[tile - 1];
        const std::vector<QPointF>& exit = exitRoute(tile - 1, from);
        addCorners(exit, previous.origin);
        if (previous.row == m_slots[tile].row)
            return;
        const std::map<BoxId, int>& ports = m_keys[tile].entryPorts;
        const double lane = m_rows[previous.row].bottom() + rowGap / 3 +
                            returnLaneSpacing * std::distance(ports.begin(), ports.find(from));
        addCorners({{exit.back().x() + previous.origin.x(), lane}, {port.x(), lane}}, {});
    }

    void setWires(std::size_t index) {
        Tile& tile = m_scene.tiles[index];
        const QPointF origin = m_slots[index].origin;
        const std::size_t firstCorner = m_scene.corners.size();
        std::vector<const Wire*> wireOfEdge(m_placed[index]->routes.size());
        for (std::uint32_t id = tile.wires.begin; id < tile.wires.end; ++id) {
            Wire& wire = m_scene.wires[id];
            const int edge = m_keys[index].edgeOfWire[id - tile.wires.begin];
            if (const Wire* twin = std::exchange(wireOfEdge[edge], &wire)) {
                wire.begin = twin->begin;
                wire.end = twin->end;
                continue;
            }
            const std::vector<QPointF>& route = m_placed[index]->routes[edge];
            wire.begin = m_scene.corners.size();
            if (!wire.stub && wire.from.index() < tile.boxes.begin)
                addApproach(index, wire.from, route.front() + origin);
            addCorners(route, origin);
            wire.end = m_scene.corners.size();
        }
        for (const QPointF corner : std::span(m_scene.corners).subspan(firstCorner))
            if (!tile.body.contains(corner))
                tile.bounds |= QRectF(corner, corner) + QMarginsF(1, 1, 1, 1);
    }

    void setTile(std::size_t index) {
        Tile& tile = m_scene.tiles[index];
        const PlacedPiece& placed = *m_placed[index];
        const auto set = [&](const QRectF& rect) {
            return facing(rect.translated(m_slots[index].origin));
        };
        tile.bounds = tile.body = facing(bodyOf(index));
        for (std::uint32_t box = tile.boxes.begin; box < tile.boxes.end; ++box)
            m_scene.boxes[box].rect = set(placed.vertices[box - tile.boxes.begin]);
        tile.tags.begin = m_scene.tags.size();
        for (const auto& [tag, vertex] : m_keys[index].tags)
            m_scene.tags.push_back({set(placed.vertices[vertex]), tag.wire, tag.count});
        tile.tags.end = m_scene.tags.size();
        tile.frames.begin = m_scene.frames.size();
        for (const auto& [rect, cluster] : placed.frames)
            m_scene.frames.push_back({set(rect), m_keys[index].clusters[cluster]});
        tile.frames.end = m_scene.frames.size();
        setWires(index);
        m_scene.bounds |= tile.bounds;
    }

    void frameSpanningGroups() {
        // Preorder puts each group before those within it.
        std::map<std::pair<GroupId, std::size_t>, QRectF> frames;
        for (std::size_t tile = 0; tile < m_slots.size(); ++tile) {
            QRectF rect = bodyOf(tile);
            for (const GroupId group : std::views::reverse(m_slots[tile].groups))
                frames[{group, m_slots[tile].row}] |= rect += frameMargins(m_scene.orientation);
        }
        for (const auto& [place, rect] : frames) {
            m_scene.frames.push_back({facing(rect), place.first});
            m_scene.bounds |= facing(rect);
        }
    }

    const VisibleGraph& m_visible;
    Scene& m_scene;
    const Outline& m_outline;
    const std::vector<PieceKey> m_keys;
    const std::vector<std::shared_ptr<const PlacedPiece>> m_placed;
    std::vector<Slot> m_slots;
    std::vector<QRectF> m_rows;
};

} // namespace

Scene layOut(VisibleGraph visible, const Outline& outline, const LayoutRequest& request,
             Graphviz& graphviz, const std::stop_token& stop) {
    visible.scene.orientation = request.orientation;
    cutIntoTiles(visible, outline);
    std::vector<Piece> pieces(visible.scene.tiles.size());
    std::vector<PieceKey> keys(pieces.size());
    for (std::size_t tile = 0; tile < pieces.size(); ++tile) {
        throwIfStopped(stop);
        std::tie(pieces[tile], keys[tile]) = pieceOfTile(visible, outline, request, tile);
    }
    std::vector<std::shared_ptr<const PlacedPiece>> placed = graphviz.place(pieces, stop);
    if (placed.size() == 1) {
        const QSizeF room = request.room.shrunkBy(request.margins);
        const bool across = request.orientation == Orientation::LeftToRight;
        placed[0] = std::make_shared<const PlacedPiece>(
            wrapPiece(pieces[0], *placed[0], across ? room : room.transposed()));
        visible.scene.rows = placed[0]->rows;
    }
    const Paragraph paragraph(visible, outline, std::move(keys), std::move(placed));
    if (!pieces.empty())
        visible.scene.bounds += request.margins;
    return std::move(visible.scene);
}

} // namespace tapewalk::ui
