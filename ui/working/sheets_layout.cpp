// Every tensor is shown whole if that is possible, with smaller type and then fewer digits. If not,
// the columns are shared out among windows onto the tensors, and an image becomes a heat map.

#include "ui/working/sheets_layout.h"

#include "ui/theme/text.h"
#include "ui/working/figure_layout.h"

#include <QCoreApplication>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

namespace tapewalk::ui {
namespace {

constexpr Index mostCellsMeasured = 160;
constexpr Index mostHeatCells = 2500;
constexpr std::size_t mostSliders = 3;

class SheetsLayout {
    Q_DECLARE_TR_FUNCTIONS(SheetsLayout)

public:
    SheetsLayout(Board& board, const WorkingPart& part, const QRectF& room)
        : m_board(board), m_part(part), m_room(room), m_gap(board.scaled(9)),
          m_titleHeight(board.smallest() + board.scaled(9)), m_figure(figureWidth(board, part)) {
        m_figure = std::min(m_figure, 0.36 * room.width());
        for (std::size_t sheet = 0; sheet < part.sheets.size(); ++sheet)
            m_slots.push_back(slotOf(sheet));
        if (fitWhole())
            return;
        // Numbers matter more than a curve, and less than bars.
        if (const double figure = m_figure; !hasBars(part) && figure > 0) {
            m_figure = 0;
            if (fitWhole())
                return;
            m_figure = room.width() > m_board.scaled(700) ? figure : 0;
        }
        while (!fitWindows() && (m_figure > 0 || m_slots.size() > 1)) {
            if (m_figure > 0 && m_slots.size() <= 3)
                m_figure = 0;
            else
                m_slots.pop_back();
        }
    }

    std::vector<SheetGrid> run(const Calculation* calculation, std::span<const SheetGrid> before) {
        std::vector<SheetGrid> grids;
        grids.reserve(m_slots.size());
        double left = m_room.center().x() - width() / 2;
        const double middle = m_room.center().y() + m_titleHeight / 2;
        for (std::size_t sheet = 0; sheet < m_slots.size(); ++sheet) {
            Slot& slot = m_slots[sheet];
            if (sheet > 0)
                left = m_board.add(slot.joiner, {left + m_gap, middle}, m_board.colours().text) +
                       m_gap;
            place(slot, left, middle);
            left += widthOf(slot);
            if (m_part.sheets[sheet].type.size() > 0) {
                if (sheet < before.size() && before[sheet].shape == slot.grid.shape)
                    keepView(slot.grid, before[sheet]);
                if (calculation)
                    follow(slot.grid, sheet, *calculation);
                addSheetGrid(m_board, m_part, sheet, slot.grid, calculation);
            }
            grids.push_back(slot.grid);
        }
        if (m_figure > 0 && calculation)
            addFigure(m_board, m_part, *calculation,
                      {left + 3 * m_gap, m_room.top(), m_figure, m_room.height()});
        return grids;
    }

private:
    struct Slot {
        const TensorSheet* sheet = nullptr;
        SheetGrid grid;
        Board::Text joiner, title, shape;
        /// All of its numbers, if they are few; and by digits, the widest of them in ems.
        std::vector<double> numbers;
        std::map<int, double> widest;
    };

    Slot slotOf(std::size_t index) const {
        const TensorSheet& sheet = m_part.sheets[index];
        const Shape& shape = sheet.type.shape;
        Slot slot{&sheet,
                  {shape, sheet.rowAxis, sheet.columnAxis, std::vector<Index>(shape.size())}};
        for (std::size_t axis = shape.size(); axis-- > 0 && slot.grid.sliders.size() < mostSliders;)
            if (axis != sheet.rowAxis && axis != sheet.columnAxis && shape[axis] > 1)
                slot.grid.sliders.insert(slot.grid.sliders.begin(), {axis});
        Shape seen = shape;
        if (sheet.rowAxis && sheet.columnAxis && sheet.rowAxis > sheet.columnAxis)
            std::swap(seen[*sheet.rowAxis], seen[*sheet.columnAxis]);
        const int pixels = m_board.smallest() + 3;
        const double share = (m_room.width() - m_figure) /
                             static_cast<double>(std::min<std::size_t>(m_part.sheets.size(), 4));
        slot.joiner = m_board.formula({sheet.joiner, "\\text{" + sheet.joiner + '}'}, pixels + 3);
        slot.title = m_board.fitted(sheet.title, pixels, share - 3 * m_gap);
        const QString sizes = qs(toString(seen)).mid(1).chopped(1);
        slot.shape =
            m_board.prose(seen.size() == 1 ? tr("%1 cells").arg(sizes) : sizes, m_board.smallest());
        if ((seen.size() == 1 && seen[0] > 0 && seen[0] <= 4) ||
            slot.title.width + slot.shape.width + 5 * m_gap > share)
            slot.shape = {};
        if (sheet.type.size() <= mostCellsMeasured) {
            std::vector<Index> all(sheet.type.size());
            std::iota(all.begin(), all.end(), 0);
            slot.numbers = m_part.numbers(index, all);
        }
        return slot;
    }

    double cellWidth(Slot& slot, int pixels, int digits) const {
        constexpr int em = 100;
        const auto [known, isNew] = slot.widest.try_emplace(digits, 0.9);
        if (isNew && slot.sheet->type.size() > mostCellsMeasured)
            known->second =
                m_board.number(QStringLiteral("−0.00") + QString(std::max(digits - 1, 2), u'0'), em)
                    .width /
                em;
        for (std::size_t i = 0; isNew && i < slot.numbers.size(); ++i)
            known->second =
                std::max(known->second, cellText(m_board, slot.numbers[i], slot.sheet->type.dtype,
                                                 digits, em, HUGE_VAL)
                                                .width /
                                            em);
        return std::ceil((known->second + 0.7) * pixels);
    }

    double indexWidth(Index count) const {
        return m_board.number(QString::number(count - 1), m_board.smallest()).width + 6;
    }
    double sliderWidth(const Slot& slot, const SheetGrid::Slider& slider) const {
        return std::max(m_board.scaled(14), indexWidth(slot.grid.shape[slider.axis]));
    }
    double gutterOf(const Slot& slot) const {
        double gutter = slot.grid.rows < slot.grid.allRows() ? indexWidth(slot.grid.allRows()) : 0;
        for (const SheetGrid::Slider& slider : slot.grid.sliders)
            gutter += sliderWidth(slot, slider);
        return gutter;
    }
    double indexHeightOf(const Slot& slot) const {
        return slot.grid.columns < slot.grid.allColumns() ? std::round(1.15 * m_board.smallest())
                                                          : 0;
    }
    double titleWidthOf(const Slot& slot) const {
        return slot.title.width + (slot.shape.width > 0 ? m_gap + slot.shape.width : 0);
    }
    double widthOf(const Slot& slot) const {
        return gutterOf(slot) +
               std::max(titleWidthOf(slot),
                        static_cast<double>(slot.grid.columns) * slot.grid.cell.width());
    }
    double width() const {
        double total = m_figure > 0 ? m_figure + 3 * m_gap : 0;
        for (const Slot& slot : m_slots)
            total += widthOf(slot) + (&slot == m_slots.data() ? 0 : slot.joiner.width + 2 * m_gap);
        return total;
    }
    double gridRoom() const { return m_room.height() - m_titleHeight - 2; }

    bool fitWhole() {
        const int chosen = m_part.style.digits;
        Index tallest = 1;
        for (const Slot& slot : m_slots)
            tallest = std::max(tallest, slot.grid.allRows());
        const double pitch = std::floor(gridRoom() / static_cast<double>(tallest));
        for (const int digits : {chosen, std::min(chosen, 3), 2})
            for (int pixels = m_board.smallest() + 4; pixels >= m_board.smallest(); --pixels) {
                if (pitch < 1.12 * pixels)
                    continue;
                for (Slot& slot : m_slots) {
                    SheetGrid& grid = slot.grid;
                    grid.rows = grid.allRows();
                    grid.columns = grid.allColumns();
                    grid.cell = {cellWidth(slot, pixels, digits),
                                 std::min(pitch, std::round(1.6 * pixels))};
                    grid.pixels = pixels;
                    grid.digits = digits;
                }
                if (width() <= m_room.width())
                    return true;
            }
        return false;
    }

    bool fitWindows() {
        const int pixels = m_board.smallest(), digits = std::min(m_part.style.digits, 3);
        const double pitch = std::round(1.35 * pixels);
        const auto fitRows = [&](Slot& slot) {
            slot.grid.rows = std::min(
                slot.grid.allRows(),
                std::max<Index>(1, static_cast<Index>((gridRoom() - indexHeightOf(slot)) / pitch)));
        };
        for (Slot& slot : m_slots) {
            SheetGrid& grid = slot.grid;
            grid.cell = {std::max(cellWidth(slot, pixels, digits), indexWidth(grid.allColumns())),
                         pitch};
            grid.pixels = pixels;
            grid.digits = digits;
            grid.columns = 1;
            fitRows(slot);
            makeHeatMap(slot);
        }
        if (width() > m_room.width())
            return false;
        for (bool grew = true; std::exchange(grew, false);)
            for (Slot& slot : m_slots) {
                if (slot.grid.columns >= slot.grid.allColumns())
                    continue;
                const Index rows = slot.grid.rows;
                ++slot.grid.columns;
                fitRows(slot);
                if (width() <= m_room.width()) {
                    grew = true;
                } else {
                    --slot.grid.columns;
                    slot.grid.rows = rows;
                }
            }
        return true;
    }

    /// A window that slides is best seen on the whole image.
    void makeHeatMap(Slot& slot) const {
        SheetGrid& grid = slot.grid;
        const Op::Pattern pattern = m_part.computed().op->pattern;
        const auto rows = static_cast<double>(grid.allRows()),
                   columns = static_cast<double>(grid.allColumns());
        const double side = std::floor(
            std::min({gridRoom() / rows,
                      0.7 * m_room.width() / static_cast<double>(m_slots.size()) / columns,
                      m_board.scaled(16)}));
        if ((pattern != Op::Pattern::Convolution && pattern != Op::Pattern::Pooling) ||
            grid.allRows() <= 5 || side < 3 || grid.allRows() * grid.allColumns() > mostHeatCells ||
            slot.sheet->hidden)
            return;
        grid.rows = grid.allRows();
        grid.columns = grid.allColumns();
        grid.cell = {side, side};
        grid.pixels = 0;
    }

    void place(Slot& slot, double left, double middle) {
        SheetGrid& grid = slot.grid;
        const double gutter = gutterOf(slot), centre = left + (gutter + widthOf(slot)) / 2;
        const QSizeF size(static_cast<double>(grid.columns) * grid.cell.width(),
                          static_cast<double>(grid.rows) * grid.cell.height());
        grid.topLeft = {std::round(centre - size.width() / 2),
                        std::round(middle - (size.height() - indexHeightOf(slot)) / 2)};
        const double titleAt = grid.topLeft.y() - indexHeightOf(slot) - m_titleHeight / 2 - 2;
        const double end = m_board.add(slot.title, {centre - titleWidthOf(slot) / 2, titleAt},
                                       m_board.colourOf(slot.sheet->isDerivative));
        m_board.add(slot.shape, {end + m_gap, titleAt + 1}, m_board.colours().mutedText);
        const double height = std::min(gridRoom(), std::max(size.height(), m_board.scaled(56)));
        for (SheetGrid::Slider& slider : grid.sliders) {
            slider.rect = {left, middle - height / 2, sliderWidth(slot, slider),
                           height - 1.2 * m_board.smallest()};
            left = slider.rect.right();
        }
    }

    static void keepView(SheetGrid& grid, const SheetGrid& before) {
        grid.origin = before.origin;
        if (grid.rowAxis)
            grid.origin[*grid.rowAxis] =
                std::min(grid.origin[*grid.rowAxis], grid.allRows() - grid.rows);
        if (grid.columnAxis)
            grid.origin[*grid.columnAxis] =
                std::min(grid.origin[*grid.columnAxis], grid.allColumns() - grid.columns);
    }

    /// Brings the lit cells into view: those of the plane that is shown, if it has any.
    static void follow(SheetGrid& grid, std::size_t sheet, const Calculation& calculation) {
        if (calculation.pointed.sheet == sheet)
            return grid.reveal(calculation.pointed.cell);
        const std::vector<Calculation::Lit>& lit = calculation.lit[sheet];
        if (lit.empty())
            return;
        // Planes are runs of cells, since the axes that are shown come last.
        const Index area = grid.allRows() * grid.allColumns();
        const auto planeOf = [area](const Calculation::Lit& each) { return each.cell / area; };
        auto plane = std::ranges::equal_range(lit, grid.cellAt(0, 0) / area, {}, planeOf);
        if (plane.empty())
            plane = std::ranges::equal_range(lit, planeOf(lit.front()), {}, planeOf);
        grid.reveal(plane.back().cell);
        grid.reveal(plane.front().cell);
    }

    Board& m_board;
    const WorkingPart& m_part;
    QRectF m_room;
    double m_gap, m_titleHeight, m_figure;
    std::vector<Slot> m_slots;
};

} // namespace

std::vector<SheetGrid> addSheets(Board& board, const WorkingPart& part,
                                 const Calculation* calculation, const QRectF& room,
                                 std::span<const SheetGrid> before) {
    return SheetsLayout(board, part, room).run(calculation, before);
}

} // namespace tapewalk::ui
