#pragma once

#include "ui/panels/chart.h"
#include "ui/panels/checkpointing/recompute_figure.h"

namespace tapewalk::ui {

/// Shows a RecomputeFigure, and takes the mouse and the keyboard for it. The arrow keys move among
/// the cells, Enter chooses one, and + and − open and fold its group.
class RecomputeChart : public Chart {
    Q_OBJECT

public:
    RecomputeChart();

    void setSubject(RecomputeFigure::Subject subject);
    /// Marks the column of a node, which may be none.
    void setCurrent(NodeId node);
    const RecomputeFigure& figure() const { return m_figure; }
    /// Stops pointing at anything.
    void release() { point({}); }

Q_SIGNALS:
    /// `node` is none if the strategy alone was chosen.
    void chosen(tapewalk::CheckpointingStrategy strategy, tapewalk::NodeId node);
    /// The values that the strategy pointed at recomputes. None, when it points at no row.
    void previewed(const std::vector<tapewalk::NodeId>& nodes);
    void foldRequested(tapewalk::ui::GroupId group, bool folded);

protected:
    void paintBody(QPainter& painter, const QSizeF& size) const override;
    void paintOverlay(QPainter& painter, const QSizeF& size) const override;
    QString tipAt(const QPointF& point) const override;
    bool event(QEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Place {
        std::size_t row = 0;
        /// None on the strategy's name and figures.
        std::optional<std::size_t> column;

        bool operator==(const Place&) const = default;
    };

    void layOut();
    std::optional<Place> placeAt(QPointF point) const;
    const RecomputeFigure::Heading* headingAt(QPointF point) const;
    void point(std::optional<Place> place);
    void choose(const Place& place);
    void fold(const Place& place, bool folded);
    QString describe(const Place& place) const;

    RecomputeFigure::Subject m_subject;
    RecomputeFigure m_figure;
    std::optional<std::size_t> m_current;
    std::optional<Place> m_pointed;
};

} // namespace tapewalk::ui
