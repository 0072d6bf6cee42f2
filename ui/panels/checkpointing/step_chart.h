#pragma once

#include "ui/document/panel.h"
#include "ui/panels/chart.h"

namespace tapewalk::ui {

/// A chart of a walk, with its steps from left to right. It shows the cursor, and dragging on it
/// moves the cursor.
class StepChart : public Chart {
    Q_OBJECT

public:
    StepChart(const QString& name, Debugger& debugger);

    /// Catches up with the debugger.
    void follow();
    /// The middle of a step's column.
    double xOf(std::size_t step) const;

protected:
    /// Called before a new walk is drawn.
    virtual void adopt(bool /*sameGraph*/) {}
    /// Step k lies at k, and its column reaches half a step to either side.
    virtual ChartScale stepScale(const QRectF& plot) const;
    std::size_t stepAt(double x) const;
    /// "Step 12: recompute h#3".
    QString stepTitle(std::size_t step) const;

    Debugger& debugger() const { return m_debugger; }
    const Walk& walk() const { return *m_walk; }
    std::size_t shownStep() const { return m_step; }
    NodeId shownNode() const { return m_node; }
    /// Whether the user's input may be passed on: the chart shows the debugger's present walk.
    bool isLive() const { return hasPicture() && m_walk == m_debugger.walk(); }

    void paintOverlay(QPainter& painter, const QSizeF& size) const override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    Debugger& m_debugger;
    std::shared_ptr<const Walk> m_walk;
    std::size_t m_step = 0;
    NodeId m_node;
};

} // namespace tapewalk::ui
