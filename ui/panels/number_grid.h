#pragma once

#include "engine/tensor/shape.h"

#include <QAbstractScrollArea>

#include <functional>

namespace tapewalk::ui {

/// A matrix of numbers, tinted by size. It asks only for the cells in view, so it may have any
/// size.
class NumberGrid : public QAbstractScrollArea {
    Q_OBJECT

public:
    struct Content {
        Index rows = 0;
        Index columns = 0;
        /// Nothing leaves the cell blank.
        std::function<std::optional<double>(Index row, Index column)> at;
        /// The magnitude that gets the full tint.
        double limit = 1;
        /// Positions, if not given.
        std::function<QString(Index)> rowName;
        std::function<QString(Index)> columnName;
        /// Whether a cell gets a notch in its corner. None does, if not given.
        std::function<bool(Index row, Index column)> notched;
    };
    /// A row and a column, of which −1 means every one.
    using Cell = std::pair<Index, Index>;

    explicit NumberGrid(const QString& name);

    const Content& content() const { return m_content; }
    void setContent(Content content);
    /// Frames a cell, a row or a column, and scrolls to it.
    void setCurrent(std::optional<Cell> cell);
    /// In the viewport.
    QRect cellRect(Index row, Index column) const;

Q_SIGNALS:
    void picked(tapewalk::Index row, tapewalk::Index column);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QSize cellSize() const;
    /// How many whole columns and rows are in view.
    QSize span() const;
    void fitScrollBars();
    void paintCell(QPainter& painter, Index row, Index column) const;

    Content m_content;
    std::optional<Cell> m_current;
    int m_nameWidth = 0;
    int m_cellWidth = 1;
};

} // namespace tapewalk::ui
