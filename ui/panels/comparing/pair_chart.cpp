#include "ui/panels/comparing/pair_chart.h"

#include <QKeyEvent>
#include <QMouseEvent>
#include <QWheelEvent>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tapewalk::ui {

PairChart::PairChart() : Chart(tr("Two walks side by side")) {
    setFocusPolicy(Qt::StrongFocus);
}

void PairChart::setPainter(std::unique_ptr<PairPainter> painter) {
    m_painter = std::move(painter);
    goHome();
}

void PairChart::setMoment(const std::array<Snapshot, 2>& snapshots, NodeId selection,
                          bool valuesChanged) {
    m_painter->setMoment(snapshots, selection, valuesChanged);
    m_view = m_painter->following(m_view, m_panes);
    redraw();
}

void PairChart::goHome() {
    if (m_painter) {
        m_panes = m_painter->panesIn(size());
        m_view = m_painter->following(m_painter->home(m_panes), m_panes);
    }
    redraw();
}

void PairChart::steer(QPointF pixels, double factor) {
    m_view = {m_view.centre - pixels / m_view.zoom, std::clamp(m_view.zoom * factor, 0.02, 4.0)};
    redraw();
}

void PairChart::paintBody(QPainter& painter, const QSizeF&) const {
    if (m_painter)
        m_painter->paint(painter, m_panes, m_view);
}

QString PairChart::tipAt(const QPointF& point) const {
    if (std::ranges::none_of(m_panes.cards,
                             [&](const QRectF& card) { return card.contains(point); }))
        return {};
    return tr("Both walks have the same scale, and an outline shows how far a bar will reach.\n"
              "Work: first the values, then the derivatives, then any recomputing.\n"
              "Memory: what is in use now, and in a paler colour the most so far.");
}

void PairChart::resizeEvent(QResizeEvent*) {
    goHome();
}

void PairChart::mousePressEvent(QMouseEvent* event) {
    m_pointer = event->position();
    if (m_painter && event->button() == Qt::LeftButton)
        Q_EMIT nodeClicked(m_painter->nodeAt(m_pointer, m_panes, m_view));
}

void PairChart::mouseMoveEvent(QMouseEvent* event) {
    steer(event->position() - std::exchange(m_pointer, event->position()));
}

void PairChart::wheelEvent(QWheelEvent* event) {
    steer({}, std::pow(1.25, event->angleDelta().y() / 120.0));
}

/// It takes every key, since the canvas under it would act on them unseen.
void PairChart::keyPressEvent(QKeyEvent* event) {
    constexpr double stride = 60;
    switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal:
        return steer({}, 1.25);
    case Qt::Key_Minus:
        return steer({}, 0.8);
    case Qt::Key_0:
        return goHome();
    case Qt::Key_Up:
        return steer({0, stride});
    case Qt::Key_Down:
        return steer({0, -stride});
    default:
        return;
    }
}

} // namespace tapewalk::ui
