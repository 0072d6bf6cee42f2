#include "ui/layout/scene.h"

#include <algorithm>

namespace tapewalk::ui {
namespace {

template <typename Item>
const Item* lastHolding(const Scene& scene, const std::vector<Item>& items,
                        Tile::Range Tile::* range, QPointF point) {
    for (const Tile& tile : scene.tiles)
        if (tile.body.contains(point))
            for (std::uint32_t item = (tile.*range).end; item-- > (tile.*range).begin;)
                if (items[item].rect.contains(point))
                    return &items[item];
    return nullptr;
}

} // namespace

WireId Scene::wireOf(NodeId reader, std::size_t position) const {
    const std::size_t slot = firstOperand[reader.index()] + position;
    return slot < firstOperand[reader.index() + 1] ? operandWires[slot] : WireId();
}

std::span<const Wire> Scene::wiresInto(BoxId box) const {
    const auto found = std::ranges::equal_range(wires, box, {}, &Wire::to);
    return {found.begin(), found.end()};
}

std::vector<WireId> Scene::wiresOutOf(BoxId box) const {
    std::vector<WireId> found;
    for (const Wire& wire : wires)
        if (wire.from == box)
            found.push_back(idOf(wire));
    return found;
}

std::vector<const Tile*> Scene::tilesIn(const QRectF& area) const {
    std::vector<const Tile*> found;
    for (const Tile& tile : tiles)
        if (tile.bounds.intersects(area))
            found.push_back(&tile);
    return found;
}

std::vector<const GroupFrame*> Scene::framesIn(const QRectF& area) const {
    std::vector<const GroupFrame*> found;
    const auto gather = [&](std::size_t begin, std::size_t end) {
        for (std::size_t frame = begin; frame < end; ++frame)
            if (frames[frame].rect.intersects(area))
                found.push_back(&frames[frame]);
    };
    gather(tiles.empty() ? 0 : tiles.back().frames.end, frames.size());
    for (const Tile* tile : tilesIn(area))
        gather(tile->frames.begin, tile->frames.end);
    return found;
}

BoxId Scene::boxAt(QPointF point) const {
    const Box* box = lastHolding(*this, boxes, &Tile::boxes, point);
    return box ? BoxId(box - boxes.data()) : BoxId();
}

const Tag* Scene::tagAt(QPointF point) const {
    return lastHolding(*this, tags, &Tile::tags, point);
}

const GroupFrame* Scene::frameAt(QPointF point) const {
    const std::vector<const GroupFrame*> found = framesIn(QRectF(point, QSizeF(0.01, 0.01)));
    return found.empty() ? nullptr : found.back();
}

QPointF Scene::exitOf(const QRectF& box) const {
    return orientation == Orientation::LeftToRight ? QPointF(box.right(), box.center().y())
                                                   : QPointF(box.center().x(), box.bottom());
}

QPointF Scene::entryOf(const QRectF& box) const {
    return 2 * box.center() - exitOf(box);
}

QPainterPath Scene::curveThrough(std::span<const QPointF> points) const {
    const QPointF flow = this->flow();
    QPainterPath path(points.front());
    double heading = 1;
    for (std::size_t corner = 1; corner < points.size(); ++corner) {
        const QPointF from = points[corner - 1];
        const QPointF to = points[corner];
        const double advance = QPointF::dotProduct(to - from, flow);
        if (from + advance * flow == to) {
            path.lineTo(to);
        } else if (advance == 0) {
            const double length = (to - from).manhattanLength();
            const double radius = std::min(turnReach, length / 2);
            const QPointF out = heading * radius * flow;
            const QPointF side = (to - from) * radius / length;
            path.quadTo(from + out, from + out + side);
            path.lineTo(to + out - side);
            path.quadTo(to + out, to);
            heading = -heading;
        } else {
            const double reach = advance > 0 ? advance / 2 : 12 * turnReach;
            path.cubicTo(from + reach * flow, to - reach * flow, to);
        }
    }
    return path;
}

QPainterPath Scene::fullCurve(const Wire& wire) const {
    if (!wire.stub)
        return curveThrough(cornersOf(wire));
    std::vector<QPointF> points{exitOf((*this)[wire.from].rect)};
    points.insert(points.end(), cornersOf(wire).begin(), cornersOf(wire).end());
    return curveThrough(points);
}

} // namespace tapewalk::ui
