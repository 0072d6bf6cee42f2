// With the boxes fixed, a wire may have to run backwards or around others. Each wire tries the
// direct curve, and then lanes along the edges of the boxes, from the shortest detour on. Until the
// last moment x runs along the flow.

#include "ui/layout/holding.h"

#include "ui/layout/tile_piece.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tapewalk::ui {
namespace {

constexpr double heldClearance = 6;
/// How far from a box a wire turns.
constexpr double heldTurn = 4;

class Holder {
public:
    Holder(VisibleGraph& visible, const Outline& outline, const LayoutRequest& request)
        : m_visible(visible), m_scene(visible.scene), m_outline(outline), m_request(request) {}

    bool arrange() {
        for (Box& box : m_scene.boxes)
            box.rect = facing(box.rect);
        resizeBoxes();
        for (std::size_t box = 0; box < m_scene.boxes.size(); ++box)
            if (m_scene.boxes[box].rect.isNull())
                placeNewBox(BoxId(box));
        for (const Box& box : m_scene.boxes)
            if (boxesMeeting(box.rect) > 1)
                return false;
        if (!frameGroups())
            return false;
        for (std::size_t box = 0; box < m_scene.boxes.size(); ++box)
            if (!routeWiresInto(BoxId(box)))
                return false;
        finish();
        return true;
    }

private:
    QRectF facing(const QRectF& rect) const {
        return m_request.orientation == Orientation::LeftToRight
                   ? rect
                   : QRectF(rect.topLeft().transposed(), rect.size().transposed());
    }

    QSizeF sizeOf(const Box& box) const {
        return facing(QRectF(QPointF(), m_request.boxSize(box))).size();
    }

    std::ptrdiff_t boxesMeeting(const QRectF& area) const {
        return std::ranges::count_if(m_scene.boxes,
                                     [&](const Box& box) { return box.rect.intersects(area); });
    }

    /// A box whose words have changed keeps the point at which its wires arrive.
    void resizeBoxes() {
        for (Box& box : m_scene.boxes) {
            if (box.rect.isNull())
                continue;
            const QSizeF size = sizeOf(box);
            box.rect = {QPointF(box.rect.left(), box.rect.center().y() - size.height() / 2), size};
        }
    }

    /// After its last operand. With none, an input goes to the start and an op to the end.
    void placeNewBox(BoxId id) {
        QRectF all;
        for (const Box& box : m_scene.boxes)
            all |= box.rect;
        const bool isLeaf = m_visible.leaves[id.index()];
        QPointF wanted(isLeaf ? all.left() : all.right() + m_request.rankGap, all.center().y());
        bool afterOperand = false;
        for (const Wire& wire : m_scene.wiresInto(id)) {
            const QRectF source = m_scene[wire.from].rect;
            const double x = source.right() + m_request.rankGap;
            if (!source.isNull() && (!std::exchange(afterOperand, true) || x > wanted.x()))
                wanted = {x, source.center().y()};
        }
        const QSizeF size = sizeOf(m_scene[id]);
        const QMarginsF apart(m_request.rankGap - 1, m_request.vertexGap, m_request.rankGap - 1,
                              m_request.vertexGap);
        const QRectF first(QPointF(wanted.x(), std::round(wanted.y()) - size.height() / 2), size);
        QRectF rect = first;
        for (int step = 1; boxesMeeting(rect + apart) > 0; ++step)
            rect = first.translated(0, 4 * (step % 2 == 1 ? step : -step));
        m_scene.boxes[id.index()].rect = rect;
    }

    bool frameGroups() {
        std::vector<QRectF> frames(m_outline.groups.size());
        for (std::size_t box = 0; box < m_scene.boxes.size(); ++box)
            frames[m_visible.parents[box].index()] |= m_scene.boxes[box].rect;
        for (std::size_t group = frames.size() - 1; group > 0; --group) {
            if (frames[group].isNull())
                continue;
            frames[group] += frameMargins(m_request.orientation);
            frames[m_outline.groups[group].parent.index()] |= frames[group];
            const auto [begin, end] = m_visible.extents[group];
            if (boxesMeeting(frames[group]) != end - begin)
                return false;
            m_scene.frames.push_back({frames[group], GroupId(group)});
        }
        std::ranges::reverse(m_scene.frames);
        return true;
    }

    bool isClear(const std::vector<QPointF>& route) const {
        const QPainterPath curve = Scene().curveThrough(route);
        const int samples = 2 + static_cast<int>(curve.length() / heldClearance);
        for (int sample = 1; sample < samples; ++sample) {
            const QPointF point = curve.pointAtPercent(double(sample) / samples);
            if (boxesMeeting({point - QPointF(0.5, heldClearance), QSizeF(1, 2 * heldClearance)}) >
                0)
                return false;
        }
        return true;
    }

    /// The ways from one point to another, with the shortest first.
    std::vector<std::vector<QPointF>> waysBetween(QPointF from, QPointF to, double offset) const {
        const double bend = m_request.rankGap - 4;
        std::vector<double> lanes{from.y(), to.y()};
        for (const Box& box : m_scene.boxes)
            lanes.insert(lanes.end(), {box.rect.top() - offset, box.rect.bottom() + offset});
        std::ranges::stable_sort(
            lanes, {}, [&](double y) { return std::abs(y - from.y()) + std::abs(y - to.y()); });
        std::vector<std::vector<QPointF>> ways;
        if (to.x() > from.x())
            ways.push_back({from, to});
        const double out = from.x() + heldTurn, in = to.x() - heldTurn - heldClearance;
        for (const double y : lanes) {
            if (to.x() - from.x() > 2 * bend)
                ways.push_back({from, {from.x() + bend, y}, {to.x() - bend, y}, to});
            else if (in < out && y != from.y() && y != to.y())
                ways.push_back({from, {out, from.y()}, {out, y}, {in, y}, {in, to.y()}, to});
        }
        return ways;
    }

    bool routeWiresInto(BoxId box) {
        const QRectF reader = m_scene[box].rect;
        std::vector<WireId> wires;
        for (const Wire& wire : m_scene.wiresInto(box))
            wires.push_back(m_scene.idOf(wire));
        std::ranges::stable_sort(wires, {}, [this](WireId wire) {
            return m_scene[m_scene[wire].from].rect.center().y();
        });
        const double spacing = std::min(16.0, reader.height() / (wires.size() + 1));
        for (std::size_t place = 0; place < wires.size(); ++place) {
            Wire& wire = m_scene.wires[wires[place].index()];
            const QRectF source = m_scene[wire.from].rect;
            const double y = reader.center().y() + spacing * (place - (wires.size() - 1) / 2.0);
            const auto ways = waysBetween({source.right(), source.center().y()}, {reader.left(), y},
                                          heldClearance + 1 + 3 * (wire.from.index() % 3));
            const auto way =
                std::ranges::find_if(ways, [this](const auto& each) { return isClear(each); });
            if (way == ways.end())
                return false;
            wire.begin = m_scene.corners.size();
            m_scene.corners.insert(m_scene.corners.end(), way->begin(), way->end());
            wire.end = m_scene.corners.size();
        }
        return true;
    }

    void finish() {
        m_scene.orientation = m_request.orientation;
        QRectF bounds;
        for (Box& box : m_scene.boxes)
            bounds |= box.rect = facing(box.rect);
        for (GroupFrame& frame : m_scene.frames)
            bounds |= frame.rect = facing(frame.rect);
        for (QPointF& corner : m_scene.corners) {
            corner = facing({corner, QSizeF()}).topLeft();
            bounds |= QRectF(corner - QPointF(1, 1), QSizeF(2, 2));
        }
        m_scene.bounds = bounds + m_request.margins;
        const auto all = [](const auto& items) {
            return Tile::Range{0, static_cast<std::uint32_t>(items.size())};
        };
        m_scene.tiles = {{bounds,
                          m_scene.bounds,
                          all(m_scene.boxes),
                          all(m_scene.wires),
                          {},
                          all(m_scene.frames)}};
    }

    const VisibleGraph& m_visible;
    Scene& m_scene;
    const Outline& m_outline;
    const LayoutRequest& m_request;
};

} // namespace

std::optional<Scene> layOutInPlace(VisibleGraph visible, const Outline& outline,
                                   const LayoutRequest& request) {
    if (visible.scene.boxes.empty() || !Holder(visible, outline, request).arrange())
        return std::nullopt;
    return std::move(visible.scene);
}

} // namespace tapewalk::ui
