#include "ui/panels/comparing/pair_painter.h"

#include "engine/session/counterparts.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {
namespace {

/// On both sides together. Labels reach a little past a scene.
constexpr QSizeF paneMargins(28, 8);

/// The zoom at which a drawing's smallest text is as large as it must be.
double legibleZoomFor(const QFont& font) {
    return static_cast<double>(smallestFont(font).pixelSize()) / Lettering::smallest;
}

PairPainter::Panes panesOf(const WalkPair& walks, const QFont& font, QSizeF size, bool stacked) {
    const QSizeF half = stacked ? QSizeF(size.width(), std::floor(size.height() / 2))
                                : QSizeF(std::floor(size.width() / 2), size.height());
    const auto heightOf = [&](std::size_t side) {
        return CostCard(walks, side, {walks.walk(side), nullptr}, font, half.width(),
                        Theme::light())
            .height();
    };
    const double below = std::ceil(std::max(heightOf(0), heightOf(1)));
    PairPainter::Panes panes;
    for (const std::size_t side : {0, 1}) {
        const QPointF corner = side == 0 ? QPointF()
                               : stacked ? QPointF(0, half.height())
                                         : QPointF(half.width(), 0);
        panes.graphs[side] = {corner, QSizeF(half.width(), std::max(half.height() - below, 1.0))};
        panes.cards[side] = {panes.graphs[side].bottomLeft(), QSizeF(half.width(), below)};
    }
    return panes;
}

QTransform transformOf(const PairPainter::View& view, const QRectF& pane) {
    const QPointF shift = pane.center() - view.centre * view.zoom;
    return {view.zoom, 0, 0, view.zoom, shift.x(), shift.y()};
}

} // namespace

DrawnPair drawPair(const std::shared_ptr<const WalkPair>& walks, const Drawing& model, QSizeF size,
                   const QFont& font, Graphviz& graphviz, const std::stop_token& stop) {
    const auto drawFirst = [&](bool stacked) {
        Arrangement arrangement = model.arrangement;
        arrangement.held = false;
        arrangement.room = (panesOf(*walks, font, size, stacked).graphs[0].size() - paneMargins)
                               .expandedTo(paneMargins) /
                           legibleZoomFor(font);
        return makeDrawing(walks->walk(0), arrangement, graphviz, &model, stop);
    };
    const auto merit = [](const Drawing& drawing) {
        return std::tuple(
            std::min(zoomToFit(drawing.scene->bounds.size(), drawing.arrangement.room), 1.0),
            drawing.scene->boxes.size(), -static_cast<int>(drawing.style.density));
    };
    const bool narrow = size.width() / 2 < 18 * Figure(font).em();
    const auto above = drawFirst(true);
    const auto beside = narrow ? nullptr : drawFirst(false);
    const bool stacked = !beside || merit(*above) > merit(*beside);
    const auto& first = stacked ? above : beside;
    Arrangement alike = first->arrangement;
    auto second = makeDrawing(walks->walk(1), alike, graphviz, first.get(), stop);
    // The other mode's boxes may have other sizes.
    alike.held = second->scene->bounds != first->scene->bounds;
    if (alike.held)
        second = makeDrawing(walks->walk(1), alike, graphviz, first.get(), stop);
    return {walks, {first, second}, stacked};
}

PairPainter::PairPainter(const DrawnPair& pair, const std::array<Snapshot, 2>& snapshots,
                         const QFont& font, const Theme& colours)
    : m_walks(pair.walks), m_stacked(pair.stacked), m_font(font), m_colours(colours) {
    for (const std::size_t side : {0, 1}) {
        m_graphs[side] =
            std::make_unique<GraphPainter>(pair.drawings[side], Moment{snapshots[side]}, colours);
        m_bounds |= pair.drawings[side]->scene->bounds;
    }
}

void PairPainter::setMoment(const std::array<Snapshot, 2>& snapshots, NodeId selection,
                            bool valuesChanged) {
    for (const std::size_t side : {0, 1}) {
        Moment moment{.snapshot = snapshots[side], .memory = !m_walks->differInMode()};
        moment.selection = m_graphs[side]->drawing()->scene->boxOf(
            counterpart(*m_walks->walk(0), selection, *m_walks->walk(side)));
        m_graphs[side]->setMoment(std::move(moment), valuesChanged);
    }
}

CostCard PairPainter::card(std::size_t side, double width) const {
    return {*m_walks, side, m_graphs[side]->moment().snapshot, m_font, width, m_colours};
}

PairPainter::Panes PairPainter::panesIn(QSizeF size) const {
    return panesOf(*m_walks, m_font, size, m_stacked);
}

PairPainter::View PairPainter::home(const Panes& panes) const {
    const double legible = legibleZoomFor(m_font);
    const double fitting = zoomToFit(m_bounds.size(), panes.graphs[0].size() - paneMargins);
    return within({m_bounds.topLeft(), std::clamp(fitting, legible, 1.6 * legible)}, panes);
}

/// Along each axis, the graph is centred if it fits, and otherwise fills the pane.
PairPainter::View PairPainter::within(View view, const Panes& panes) const {
    const QSizeF spare =
        (m_bounds.size() - panes.graphs[0].size() / view.zoom).expandedTo({0, 0}) / 2;
    const QPointF off = view.centre - m_bounds.center();
    view.centre = m_bounds.center() + QPointF(std::clamp(off.x(), -spare.width(), spare.width()),
                                              std::clamp(off.y(), -spare.height(), spare.height()));
    return view;
}

PairPainter::View PairPainter::following(View view, const Panes& panes) const {
    const GraphPainter& first = *m_graphs[0];
    const BoxId box = first.moment().selection ? first.moment().selection : first.currentBox();
    if (!box)
        return view;
    const QRectF wanted = (*first.drawing()->scene)[box].rect;
    const QRectF seen = transformOf(view, panes.graphs[0]).inverted().mapRect(panes.graphs[0]);
    return seen.contains(wanted) ? view : within({wanted.center(), view.zoom}, panes);
}

NodeId PairPainter::nodeAt(QPointF point, const Panes& panes, const View& view) const {
    for (const std::size_t side : {0, 1}) {
        const Scene& scene = *m_graphs[side]->drawing()->scene;
        const BoxId box = scene.boxAt(transformOf(view, panes.graphs[side]).inverted().map(point));
        if (box && panes.graphs[side].contains(point))
            return counterpart(*m_walks->walk(side), scene[box].node, *m_walks->walk(0));
    }
    return {};
}

void PairPainter::paint(QPainter& painter, const Panes& panes, const View& view) const {
    for (const std::size_t side : {0, 1}) {
        const QRectF& pane = panes.graphs[side];
        const QTransform transform = transformOf(view, pane);
        const QRectF area = transform.inverted().mapRect(pane);
        painter.save();
        painter.fillRect(pane, m_colours.canvas);
        painter.setClipRect(pane, Qt::IntersectClip);
        painter.setTransform(transform, true);
        m_graphs[side]->paint(painter, area, m_graphs[side]->detailFor(area, view.zoom));
        painter.restore();
    }
    for (const std::size_t side : {0, 1}) {
        const QRectF& rect = panes.cards[side];
        painter.save();
        painter.fillRect(rect, m_colours.base);
        painter.fillRect(QRectF(rect.topLeft(), QSizeF(rect.width(), 1)), m_colours.grid);
        painter.translate(rect.topLeft());
        card(side, rect.width()).paint(painter);
        painter.restore();
    }
    const QRectF second = panes.graphs[1] | panes.cards[1];
    painter.fillRect(QRectF(second.topLeft(), second.top() > 0 ? QSizeF(second.width(), 1)
                                                               : QSizeF(1, second.height())),
                     m_colours.edge);
}

} // namespace tapewalk::ui
