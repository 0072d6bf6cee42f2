#pragma once

#include "ui/panels/checkpointing/step_chart.h"

namespace tapewalk::ui {

/// The memory after each step, in bands, with the peak and the budget marked.
class MemoryChart : public StepChart {
    Q_OBJECT

public:
    explicit MemoryChart(Debugger& debugger);

    /// Where the peak is marked.
    QPointF peakPoint() const { return peakIn(plotArea(size())); }

Q_SIGNALS:
    void peakClicked();

protected:
    void adopt(bool sameGraph) override;
    ChartLegend legend() const override;
    void paintBody(QPainter& painter, const QSizeF& size) const override;
    QString tipAt(const QPointF& point) const override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    ChartScale byteScale(const QRectF& plot) const;
    QPointF peakIn(const QRectF& plot) const;
    QString peakText() const;
    QRectF peakLabel(const QRectF& plot) const;
    bool isOnPeak(const QPointF& point) const;
    void paintBands(QPainter& painter, const QRectF& plot) const;
    void paintLandmarks(QPainter& painter, const QRectF& plot) const;

    Index m_plainPeak = 0;
};

} // namespace tapewalk::ui
