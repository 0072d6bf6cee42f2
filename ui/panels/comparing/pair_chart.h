#pragma once

#include "ui/panels/chart.h"
#include "ui/panels/comparing/pair_painter.h"

namespace tapewalk::ui {

/// Shows a PairPainter. Dragging, the wheel and the keys move both graphs together.
class PairChart : public Chart {
    Q_OBJECT

public:
    PairChart();

    /// Null while there is a placeholder.
    const PairPainter* painter() const { return m_painter.get(); }
    const PairPainter::Panes& panes() const { return m_panes; }
    /// The view starts afresh.
    void setPainter(std::unique_ptr<PairPainter> painter);
    void setMoment(const std::array<Snapshot, 2>& snapshots, NodeId selection, bool valuesChanged);

Q_SIGNALS:
    /// A node of the first walk, or none.
    void nodeClicked(tapewalk::NodeId node);

protected:
    void paintBody(QPainter& painter, const QSizeF& size) const override;
    QString tipAt(const QPointF& point) const override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void goHome();
    void steer(QPointF pixels, double factor = 1);

    std::unique_ptr<PairPainter> m_painter;
    PairPainter::Panes m_panes;
    PairPainter::View m_view;
    QPointF m_pointer;
};

} // namespace tapewalk::ui
