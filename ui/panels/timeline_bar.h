#pragma once

#include "ui/document/panel.h"

#include <QPixmap>

namespace tapewalk::ui {

/// The whole walk from left to right: the memory after each step, what kind of step it is, and the
/// recompute points. Dragging on it moves the cursor.
class TimelineBar : public Panel {
    Q_OBJECT

public:
    explicit TimelineBar(Workbench& workbench);

    /// The steps that are marked as recomputations.
    const std::vector<std::size_t>& recomputeMarks() const { return m_marks; }
    /// The middle of a step's column.
    double positionOf(std::size_t step) const;
    /// "Now 48 B · peak 96 B · 2 recomputes".
    QString summary() const;

protected:
    void refresh(Changes changes) override;
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    QRectF chart() const;
    QRectF track() const;
    double stepWidth() const;
    std::size_t stepAt(double x) const;
    void paintBackdrop();
    void paintMemory(QPainter& painter) const;
    void paintTrack(QPainter& painter) const;
    void paintMarks(QPainter& painter) const;
    void paintLegend(QPainter& painter) const;
    void paintCursor(QPainter& painter) const;

    std::vector<std::size_t> m_marks;
    /// That of walk(), if it may be shown.
    const Plan* m_plan = nullptr;
    /// All that does not move with the cursor.
    QPixmap m_backdrop;
};

} // namespace tapewalk::ui
