#pragma once

#include "ui/panels/checkpointing/step_chart.h"

namespace tapewalk::ui {

/// Values against time: a row for each, from the first at the bottom, with a bar while it is in
/// memory and a mark where it runs, runs again, and passes its adjoint back. The wheel zooms.
class ScheduleChart : public StepChart {
    Q_OBJECT

public:
    explicit ScheduleChart(Debugger& debugger);

    /// The middle of the row of a node's buffer, which must have one.
    double yOf(NodeId node) const;
    /// Brings the cursor into view, if it has moved.
    void revealCursor();

protected:
    void adopt(bool sameGraph) override;
    ChartScale stepScale(const QRectF& plot) const override;
    ChartLegend legend() const override;
    void paintBody(QPainter& painter, const QSizeF& size) const override;
    void paintOverlay(QPainter& painter, const QSizeF& size) const override;
    QString tipAt(const QPointF& point) const override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    ChartScale rowScale(const QRectF& plot) const;
    /// The rows whose middles are in view: [first, second).
    std::pair<int, int> visibleRows(const ChartScale& rows) const;
    /// −1 for none.
    int rowOf(NodeId node) const;
    int rowAt(double y) const;
    NodeId nodeOf(int row) const { return walk().workload()[m_rows[row]].node; }
    void moveView(const QPointF& origin, double extent);

    void paintSegments(QPainter& painter, const QRectF& plot) const;
    void paintRowLabels(QPainter& painter, const QRectF& plot) const;
    void paintLifetimes(QPainter& painter, const QRectF& plot, bool recomputed) const;
    void paintSteps(QPainter& painter, const QRectF& plot) const;

    /// In order.
    std::vector<TaskId> m_rows;
    /// The part that is in view, as shares of all steps and of all rows.
    QPointF m_origin;
    double m_extent = 1;
    std::size_t m_revealed = 0;
};

class SchedulePanel : public Panel {
    Q_OBJECT

public:
    explicit SchedulePanel(Workbench& workbench);

protected:
    void refresh(Changes changes) override;

private:
    ScheduleChart* m_chart;
};

} // namespace tapewalk::ui
