#pragma once

#include "engine/working/calculation.h"
#include "ui/working/board.h"

namespace tapewalk::ui {

/// The cells of one sheet that are in view, and where they lie on the board.
struct SheetGrid {
    /// For an axis that runs neither down nor across.
    struct Slider {
        std::size_t axis = 0;
        /// Where it can be grabbed. The track runs down its middle.
        QRectF rect;
    };

    Shape shape;
    std::optional<std::size_t> rowAxis, columnAxis;
    /// The coordinates of the top left cell, on every axis.
    std::vector<Index> origin;
    Index rows = 1, columns = 1;
    QSizeF cell;
    QPointF topLeft;
    std::vector<Slider> sliders;
    /// The size of its numbers, and their digits. With no size it is a heat map.
    int pixels = 0, digits = 0;

    Index allRows() const { return rowAxis ? shape[*rowAxis] : 1; }
    Index allColumns() const { return columnAxis ? shape[*columnAxis] : 1; }
    QRectF rect() const;
    QRectF rectOf(Index row, Index column) const;
    /// The tensor's row-major position for a row and a column of the view.
    Index cellAt(Index row, Index column) const;
    /// The column and the row of a cell that is in view.
    std::optional<QPoint> placeOf(Index cell) const;
    /// Moves the view as little as will show a cell.
    void reveal(Index cell);
    /// Where a cell's neighbour is. Going across runs on through the rows and the planes.
    Index neighbourOf(Index cell, Index down, Index across) const;
    /// The same cell with one coordinate changed.
    Index withCoordinate(Index cell, std::size_t axis, Index coordinate) const;
};

/// Draws a sheet's numbers or heat map, with its lit cells, its indices and its sliders.
void addSheetGrid(Board& board, const WorkingPart& part, std::size_t sheet, const SheetGrid& grid,
                  const Calculation* calculation);

/// A cell's text. It loses digits until it is no wider than `width`.
Board::Text cellText(const Board& board, double value, DType dtype, int digits, int pixels,
                     double width);

} // namespace tapewalk::ui
