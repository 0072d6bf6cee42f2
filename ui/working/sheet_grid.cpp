#include "ui/working/sheet_grid.h"

#include "ui/theme/text.h"

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {
namespace {

Index positionOf(const std::vector<Index>& coordinates, const Shape& shape) {
    Index position = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        position = position * shape[axis] + coordinates[axis];
    return position;
}

class GridPainter {
public:
    GridPainter(Board& board, const WorkingPart& part, std::size_t sheet, const SheetGrid& grid,
                const Calculation* calculation)
        : m_board(board), m_colours(board.colours()), m_part(part), m_index(sheet),
          m_sheet(part.sheets[sheet]), m_grid(grid), m_calculation(calculation),
          m_ink(board.colourOf(m_sheet.isDerivative)), m_cells(grid.rows * grid.columns),
          m_lit(m_cells.size()) {
        for (std::size_t i = 0; i < m_cells.size(); ++i) {
            m_cells[i] = grid.cellAt(rowOf(i), columnOf(i));
            if (!calculation)
                continue;
            const std::vector<Calculation::Lit>& lit = calculation->lit[sheet];
            const auto found =
                std::ranges::lower_bound(lit, m_cells[i], {}, &Calculation::Lit::cell);
            if (found != lit.end() && found->cell == m_cells[i])
                m_lit[i] = found->idle ? Light::Idle : Light::On;
        }
        m_numbers = part.numbers(sheet, m_cells);
    }

    void run() {
        m_board.addBox(m_grid.rect(), m_colours.canvas);
        if (m_grid.pixels > 0)
            addNumbers();
        else
            addHeat();
        addFrame();
        addOutlineOfLit();
        addRings();
        addIndices();
        for (const SheetGrid::Slider& slider : m_grid.sliders)
            addSlider(slider);
    }

private:
    enum class Light : std::uint8_t { Off, Idle, On };

    Index rowOf(std::size_t i) const { return static_cast<Index>(i) / m_grid.columns; }
    Index columnOf(std::size_t i) const { return static_cast<Index>(i) % m_grid.columns; }
    QRectF rectOf(std::size_t i) const { return m_grid.rectOf(rowOf(i), columnOf(i)); }
    bool isLit(Index row, Index column) const {
        return row >= 0 && column >= 0 && row < m_grid.rows && column < m_grid.columns &&
               m_lit[row * m_grid.columns + column] != Light::Off;
    }

    void addNumbers() {
        // A lookup moves whole rows.
        if (m_part.computed().op->pattern == Op::Pattern::Lookup && m_sheet.rowAxis)
            for (std::size_t i = 0; i < m_cells.size(); ++i)
                if (m_lit[i] != Light::Off)
                    m_board.addBox(m_grid.rectOf(rowOf(i), 0) |
                                       m_grid.rectOf(rowOf(i), m_grid.columns - 1),
                                   m_colours.tint(m_ink, 0.1));
        for (std::size_t i = 0; i < m_cells.size(); ++i) {
            if (m_lit[i] != Light::Off)
                m_board.addBox(rectOf(i),
                               m_colours.tint(m_ink, m_lit[i] == Light::On ? 0.24 : 0.07));
            if (m_numbers.empty() && !m_sheet.hidden)
                continue;
            const bool odd = !m_numbers.empty() && !std::isfinite(m_numbers[i]);
            m_board.addCentred(m_numbers.empty()
                                   ? m_board.number(QStringLiteral("?"), m_grid.pixels)
                                   : cellText(m_board, m_numbers[i], m_sheet.type.dtype,
                                              m_grid.digits, m_grid.pixels,
                                              m_grid.cell.width() - 0.45 * m_grid.pixels),
                               rectOf(i).center(),
                               odd                     ? m_colours.nan
                               : m_lit[i] == Light::On ? m_colours.text
                                                       : m_colours.mutedText);
        }
        QPainterPath rules;
        const QRectF all = m_grid.rect().translated(0.5, 0.5);
        for (Index row = 1; row < m_grid.rows; ++row) {
            rules.moveTo(all.left(), m_grid.rectOf(row, 0).top() + 0.5);
            rules.lineTo(all.right(), rules.currentPosition().y());
        }
        for (Index column = 1; column < m_grid.columns; ++column) {
            rules.moveTo(m_grid.rectOf(0, column).left() + 0.5, all.top());
            rules.lineTo(rules.currentPosition().x(), all.bottom());
        }
        m_board.add({rules, {}, QPen(withAlpha(m_colours.border, 0.55))});
    }

    void addHeat() {
        double limit = 0;
        for (const double x : m_numbers)
            limit = std::isfinite(x) ? std::max(limit, std::abs(x)) : limit;
        for (std::size_t i = 0; i < m_numbers.size(); ++i)
            if (m_numbers[i] != 0)
                m_board.addBox(rectOf(i), m_colours.heat(m_numbers[i], 1.3 * limit));
    }

    /// A side beyond which there are more cells is dashed.
    void addFrame() {
        const QRectF all = m_grid.rect().translated(0.5, 0.5);
        const auto side = [&](QPointF from, QPointF to, bool more) {
            m_board.addLine(from, to, QPen(m_colours.edge, 1, more ? Qt::DotLine : Qt::SolidLine));
        };
        const Index row = m_grid.rowAxis ? m_grid.origin[*m_grid.rowAxis] : 0;
        const Index column = m_grid.columnAxis ? m_grid.origin[*m_grid.columnAxis] : 0;
        side(all.topLeft(), all.topRight(), row > 0);
        side(all.topLeft(), all.bottomLeft(), column > 0);
        side(all.bottomLeft(), all.bottomRight(), row + m_grid.rows < m_grid.allRows());
        side(all.topRight(), all.bottomRight(), column + m_grid.columns < m_grid.allColumns());
    }

    void addOutlineOfLit() {
        QPainterPath outline;
        const auto edge = [&](bool inside, QPointF from, QPointF to) {
            if (inside)
                return;
            outline.moveTo(from);
            outline.lineTo(to);
        };
        for (std::size_t i = 0; i < m_cells.size(); ++i) {
            if (m_lit[i] == Light::Off)
                continue;
            const Index row = rowOf(i), column = columnOf(i);
            const QRectF box = rectOf(i);
            edge(isLit(row - 1, column), box.topLeft(), box.topRight());
            edge(isLit(row + 1, column), box.bottomLeft(), box.bottomRight());
            edge(isLit(row, column - 1), box.topLeft(), box.bottomLeft());
            edge(isLit(row, column + 1), box.topRight(), box.bottomRight());
        }
        m_board.add({outline, {}, QPen(m_grid.pixels > 0 ? m_ink : m_colours.text, 2)});
    }

    /// Around the cell that is pointed at, and the one that is written out.
    void addRings() {
        if (!m_calculation)
            return;
        const auto ring = [&](Index cell, const QPen& pen) {
            if (const std::optional<QPoint> at = m_grid.placeOf(cell))
                m_board.addBox(m_grid.rectOf(at->y(), at->x()), {}, pen, 2);
        };
        if (m_index == 0 && m_calculation->cell)
            ring(*m_calculation->cell, QPen(m_ink, 2));
        if (m_calculation->pointed.sheet == m_index)
            ring(m_calculation->pointed.cell, QPen(m_colours.cursor, 3));
    }

    void addIndices() {
        const auto index = [&](std::size_t axis, Index offset) {
            return m_board.number(QString::number(m_grid.origin[axis] + offset),
                                  m_board.smallest());
        };
        if (m_grid.rows < m_grid.allRows())
            for (Index row = 0; row < m_grid.rows; ++row) {
                const Board::Text text = index(*m_grid.rowAxis, row);
                m_board.add(
                    text, {m_grid.topLeft.x() - text.width - 5, m_grid.rectOf(row, 0).center().y()},
                    mix(m_colours.faintText, m_colours.mutedText, 0.5));
            }
        if (m_grid.columns < m_grid.allColumns())
            for (Index column = 0; column < m_grid.columns; ++column)
                m_board.addCentred(index(*m_grid.columnAxis, column),
                                   {m_grid.rectOf(0, column).center().x(),
                                    m_grid.topLeft.y() - 0.6 * m_board.smallest()},
                                   mix(m_colours.faintText, m_colours.mutedText, 0.5));
    }

    void addSlider(const SheetGrid::Slider& slider) {
        const double x = slider.rect.center().x(), radius = m_board.scaled(4);
        const Index at = m_grid.origin[slider.axis];
        const double y =
            std::lerp(slider.rect.top() + radius, slider.rect.bottom() - radius,
                      static_cast<double>(at) / static_cast<double>(m_grid.shape[slider.axis] - 1));
        m_board.addBox({x - 1.5, slider.rect.top(), 3, slider.rect.height()}, m_colours.border,
                       Qt::NoPen, 1.5);
        m_board.addBox({x - radius, y - radius, 2 * radius, 2 * radius}, m_ink, Qt::NoPen, radius);
        m_board.addCentred(m_board.number(QString::number(at), m_board.smallest()),
                           {x, slider.rect.bottom() + 0.6 * m_board.smallest()},
                           m_colours.mutedText);
    }

    Board& m_board;
    const Theme& m_colours;
    const WorkingPart& m_part;
    std::size_t m_index;
    const TensorSheet& m_sheet;
    const SheetGrid& m_grid;
    const Calculation* m_calculation;
    QColor m_ink;
    std::vector<Index> m_cells;
    std::vector<Light> m_lit;
    std::vector<double> m_numbers;
};

} // namespace

QRectF SheetGrid::rect() const {
    return rectOf(0, 0) | rectOf(rows - 1, columns - 1);
}

QRectF SheetGrid::rectOf(Index row, Index column) const {
    return {topLeft + QPointF(static_cast<double>(column) * cell.width(),
                              static_cast<double>(row) * cell.height()),
            cell};
}

Index SheetGrid::cellAt(Index row, Index column) const {
    Index position = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        position = position * shape[axis] + origin[axis] +
                   (axis == rowAxis      ? row
                    : axis == columnAxis ? column
                                         : 0);
    return position;
}

std::optional<QPoint> SheetGrid::placeOf(Index position) const {
    QPoint place;
    for (std::size_t axis = shape.size(); axis-- > 0; position /= shape[axis]) {
        const Index offset = position % shape[axis] - origin[axis];
        if (offset < 0 || offset >= (axis == rowAxis ? rows : axis == columnAxis ? columns : 1))
            return {};
        if (axis == rowAxis || axis == columnAxis)
            (axis == rowAxis ? place.ry() : place.rx()) = static_cast<int>(offset);
    }
    return place;
}

void SheetGrid::reveal(Index position) {
    const std::vector<Index> at = coordinatesOf(position, shape);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const Index shown = axis == rowAxis ? rows : axis == columnAxis ? columns : 1;
        origin[axis] = std::clamp(origin[axis], at[axis] - shown + 1, at[axis]);
    }
}

Index SheetGrid::neighbourOf(Index position, Index down, Index across) const {
    const bool transposed = rowAxis && columnAxis && rowAxis > columnAxis;
    std::vector<Index> at = coordinatesOf(position, shape);
    if (rowAxis)
        at[*rowAxis] = std::clamp<Index>(at[*rowAxis] + down, 0, allRows() - 1);
    Shape seen = shape;
    const auto turn = [&](std::vector<Index>& list) {
        if (transposed)
            std::swap(list[*rowAxis], list[*columnAxis]);
    };
    turn(at);
    turn(seen);
    const Index size = elementCount(shape);
    at = coordinatesOf(((positionOf(at, seen) + across) % size + size) % size, seen);
    turn(at);
    return positionOf(at, shape);
}

Index SheetGrid::withCoordinate(Index position, std::size_t axis, Index coordinate) const {
    std::vector<Index> at = coordinatesOf(position, shape);
    at[axis] = std::clamp<Index>(coordinate, 0, shape[axis] - 1);
    return positionOf(at, shape);
}

void addSheetGrid(Board& board, const WorkingPart& part, std::size_t sheet, const SheetGrid& grid,
                  const Calculation* calculation) {
    GridPainter(board, part, sheet, grid, calculation).run();
}

Board::Text cellText(const Board& board, double value, DType dtype, int digits, int pixels,
                     double width) {
    Board::Text text = board.number(qs(briefNumber(value, isFloat(dtype) ? digits : 15)), pixels);
    while (text.width > width && --digits > 0)
        text = board.number(qs(briefNumber(value, digits)), pixels);
    return text;
}

} // namespace tapewalk::ui
