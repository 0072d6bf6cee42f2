#pragma once

#include "ui/document/panel.h"

#include <QPixmap>

class QToolButton;

namespace tapewalk::ui {

/// The whole walk from left to right, as a thin track that is coloured by the kind of each step.
/// Dragging on it moves the cursor. Once the document has reached the idea of memory, the memory in
/// use rises faintly behind the track, and grows into a chart on demand.
class TimelineBar : public Panel {
    Q_OBJECT

public:
    explicit TimelineBar(Workbench& workbench);

    /// Checked while the chart is open.
    QAction* chartAction() const { return m_chartAction; }
    /// What the open chart adds to the height.
    int chartHeight() const;
    /// The steps that are marked as recomputations.
    const std::vector<std::size_t>& recomputeMarks() const { return m_marks; }
    /// The middle of a step's column.
    double positionOf(std::size_t step) const;
    /// The bytes at the top of the chart. They follow the plan that stores everything, so that the
    /// curve sinks when a strategy saves memory. Zero until they are known.
    Index fullScale() const;
    /// "Now 48 B · peak 96 B · 2 recomputations".
    QString summary() const;

protected:
    void refresh(Changes changes) override;
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    void findScale();
    void fitToFont();
    bool showsMemory() const { return debugger().shows(Idea::Memory); }
    bool isOpen() const;
    /// What is written at the right of the thin track.
    QString reading(std::size_t step, const QString& bytes) const;
    QRectF chart() const;
    QRectF track() const;
    double stepWidth() const;
    std::size_t stepAt(double x) const;
    /// Calls `paint` with each column of `box`, and the steps [first, end) that it stands for.
    template <typename Paint>
    void forEachColumn(const QRectF& box, const Paint& paint) const;
    void paintBackdrop();
    void paintMemory(QPainter& painter) const;
    void paintTrack(QPainter& painter) const;
    void paintPassNames(QPainter& painter) const;
    void paintLegend(QPainter& painter) const;
    void paintCursor(QPainter& painter) const;

    QAction* m_chartAction;
    QToolButton* m_chartButton;
    std::vector<std::size_t> m_marks;
    /// That of walk(), if it may be shown.
    const Plan* m_plan = nullptr;
    Index m_peakStoringAll = 0;
    /// The room at the right of the track.
    int m_readingWidth = 0;
    /// All that does not move with the cursor.
    QPixmap m_backdrop;
    Worker m_planner;
};

} // namespace tapewalk::ui
