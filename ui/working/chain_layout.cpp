#include "ui/working/chain_layout.h"

#include "ui/theme/text.h"
#include "ui/working/figure_layout.h"

#include <QCoreApplication>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace tapewalk::ui {
namespace {

struct ChainStep {
    WorkingPart part;
    Calculation calculation;
};

std::vector<ChainStep> chainStepsOf(const Working& working) {
    std::vector<ChainStep> steps(working.partCount());
    for (std::size_t i = 0; i < steps.size(); ++i) {
        steps[i].part = working.part(i);
        steps[i].calculation = calculate(steps[i].part, {});
    }
    return steps;
}

/// The lines of the chain rule as a table, at one size and level of detail.
class ChainTable {
    Q_DECLARE_TR_FUNCTIONS(ChainTable)

public:
    enum Detail : std::uint8_t { Full, WithoutFormulas, WithoutNames, Least };

    ChainTable(const Board& board, std::span<const ChainStep> steps, int pixels, Detail detail)
        : m_board(board), m_pixels(pixels), m_detail(detail), m_pad(std::round(0.4 * pixels)) {
        for (const ChainStep& step : steps)
            addRow(step.part, step.calculation);
        if (steps.empty())
            return;
        const WorkingPart& first = steps[0].part;
        const bool reverse = first.snapshot.walk().joint().mode == Mode::Reverse;
        const bool brief = detail > Full;
        const QString incoming = brief     ? tr("incoming")
                                 : reverse ? tr("incoming gradient")
                                           : tr("incoming derivative");
        const QString local = first.kind == WorkingPart::Kind::Given ? tr("your rule")
                              : brief                                ? tr("local")
                                                                     : tr("local derivative");
        m_captions[Incoming] = board.prose(incoming, board.smallest());
        m_captions[Local] = board.prose(local, board.smallest());
        if (m_widths[Total] > 0)
            m_captions[Total] = board.prose(tr("total"), board.smallest());
        for (std::size_t column = 0; column < Columns; ++column)
            m_widths[column] = std::max(m_widths[column], m_captions[column].width);
    }

    QSizeF size() const {
        if (m_rows.empty())
            return {0, 0};
        return {std::reduce(m_widths.begin(), m_widths.end()) + m_pad * (Columns - 1),
                captionHeight() + (m_rowHeight + m_pad / 2) * static_cast<double>(m_rows.size())};
    }

    void addTo(Board& board, QPointF topLeft) const {
        const Theme& colours = board.colours();
        const QColor inks[Columns] = {colours.backward, colours.text,    colours.backward,
                                      colours.text,     colours.forward, colours.text,
                                      colours.backward, colours.text};
        const auto addCells = [&](const Row& row, double top, double height) {
            const bool captions = &row == &m_captions;
            double left = topLeft.x();
            for (std::size_t column = 0; column < Columns; ++column) {
                const QRectF box(left, top, m_widths[column], height);
                if (!captions && isBoxed(column))
                    board.addBox(box, colours.tint(inks[column], 0.12), Qt::NoPen, m_pad);
                board.addCentred(row[column], box.center(),
                                 captions ? colours.mutedText : inks[column]);
                left = box.right() + m_pad;
            }
        };
        addCells(m_captions, topLeft.y(), captionHeight() - 4);
        double top = topLeft.y() + captionHeight();
        for (const Row& row : m_rows)
            addCells(row, std::exchange(top, top + m_rowHeight + m_pad / 2), m_rowHeight);
    }

private:
    enum Column : std::uint8_t {
        Target,
        Sign,
        Incoming,
        Times,
        Local,
        Equals,
        Amount,
        Total,
        Columns
    };
    using Row = std::array<Board::Text, Columns>;

    static bool isBoxed(std::size_t column) { return column == Incoming || column == Local; }
    double captionHeight() const { return m_board.scaled(18); }

    static Formula chained(const std::vector<Formula>& sides) {
        Formula all;
        for (const Formula& side : sides) {
            if (side.text.empty() || all.text.ends_with("= " + side.text) || all.text == side.text)
                continue;
            const char* between = all.text.empty() ? "" : " = ";
            all.text.append(between).append(side.text);
            all.tex.append(between).append(side.tex);
        }
        return all;
    }

    void addRow(const WorkingPart& part, const Calculation& found) {
        const int digits = m_detail == Least ? std::min(3, part.style.digits) : part.style.digits;
        const auto number = [&](std::optional<double> x) { return briefFormula(x, digits); };
        const auto bold = [](const Formula& f) {
            return Formula{f.text, "\\mathbf{" + f.tex + '}'};
        };
        const auto named = [&](const TensorSheet* sheet) {
            return sheet && m_detail < WithoutNames ? sheet->title : Formula();
        };
        const TensorSheet& incoming = *part.sheet(TensorSheet::Role::Incoming);
        const bool custom = part.kind == WorkingPart::Kind::Given;
        const Formula slope =
            number(found.terms.empty() ? std::nullopt : std::optional(found.terms[0].factor));
        const Formula local =
            custom
                ? m_detail == Full ? part.formula : Formula{"…", "\\ldots"}
                : chained({named(part.sheet(TensorSheet::Role::Local)),
                           // A formula that is only a number would give a hidden slope away.
                           m_detail == Full && !found.terms.empty() ? part.localFormula : Formula(),
                           slope});
        Formula total;
        if (found.old) {
            const Formula old = number(found.old),
                          added = number(found.added).within(Notation::Atom);
            total = chained({m_detail == Full
                                 ? Formula{old.text + " + " + added.text, old.tex + '+' + added.tex}
                                 : Formula(),
                             bold(number(found.result))});
            total.tex = "\\quad{" + total.tex + '}';
        }
        const Formula cells[Columns] = {
            part.sheets[0].title,
            part.accumulates ? Formula{"+=", "\\mathrel{+}="} : Formula{"=", "="},
            chained({named(&incoming), number(incoming.tensor ? std::optional(incoming.tensor.at(0))
                                                              : std::nullopt)}),
            custom ? Formula{"→", "\\to"} : Formula{"×", "\\times"},
            local,
            {"=", "="},
            bold(number(found.added)),
            total};
        Row& row = m_rows.emplace_back();
        for (std::size_t column = 0; column < Columns; ++column) {
            const Board::Text& text = row[column] =
                column == Target && m_detail == Least
                    ? m_board.fitted(cells[column], m_pixels, m_board.scaled(70))
                    : m_board.formula(cells[column], m_pixels);
            m_widths[column] =
                std::max(m_widths[column], text.width + (isBoxed(column) ? 2 * m_pad : 0));
            const double axis = mathAxis(m_pixels);
            m_rowHeight = std::max(m_rowHeight,
                                   2 * std::max(text.ascent - axis, text.descent + axis) + m_pad);
        }
    }

    const Board& m_board;
    int m_pixels;
    Detail m_detail;
    double m_pad;
    std::vector<Row> m_rows;
    Row m_captions;
    std::array<double, Columns> m_widths{};
    double m_rowHeight = 0;
};

/// False, with nothing added, if it does not fit at this level of detail.
bool addChainSteps(Board& board, std::span<const ChainStep> steps, QRectF room,
                   ChainTable::Detail detail, bool withFigure) {
    const double figure = withFigure ? figureWidth(board, steps.back().part) : 0;
    const double gap = figure > 0 ? board.scaled(24) : 0;
    const double width = room.width() - figure - gap;
    const bool hasValue = !steps[0].part.sheet(TensorSheet::Role::Incoming);
    const bool alone = hasValue && steps.size() == 1;
    for (int pixels = board.smallest() + (alone ? 12 : 8); pixels >= board.smallest();
         pixels -= 2) {
        const ChainTable table(board, steps.subspan(hasValue), pixels, detail);
        const Board::Text value =
            hasValue ? calculationLine(board, steps[0].part, steps[0].calculation, pixels, width)
                     : Board::Text();
        const double valueHeight = hasValue ? value.height() + board.scaled(alone ? 4 : 14) : 0;
        const QSizeF size(std::max(table.size().width(), value.width),
                          table.size().height() + valueHeight);
        if (size.width() > width || size.height() > room.height())
            continue;
        const double left = room.center().x() - (size.width() + gap + figure) / 2;
        const double top = std::round(room.center().y() - size.height() / 2);
        board.addCentred(value,
                         {left + size.width() / 2, top + 2 + value.ascent - mathAxis(value.pixels)},
                         board.colours().text);
        table.addTo(board, {left + (size.width() - table.size().width()) / 2, top + valueHeight});
        if (figure > 0)
            addFigure(board, steps.back().part, steps.back().calculation,
                      {left + size.width() + gap, room.top(), figure, room.height()});
        return true;
    }
    return false;
}

} // namespace

void addChainRule(Board& board, const Working& working, const QRectF& room) {
    const std::vector<ChainStep> stacked = chainStepsOf(working);
    MathStyle style = stacked[0].part.style;
    style.stacked = false;
    std::vector<ChainStep> inLine;
    for (const bool withFigure : {true, false})
        for (const auto detail : {ChainTable::Full, ChainTable::WithoutFormulas,
                                  ChainTable::WithoutNames, ChainTable::Least}) {
            if (withFigure && detail == ChainTable::Least)
                continue;
            if (addChainSteps(board, stacked, room, detail, withFigure))
                return;
            if (inLine.empty())
                inLine = chainStepsOf(Working(working.snapshot(), style));
            if (addChainSteps(board, inLine, room, detail, withFigure))
                return;
        }
    // With so little room, each part gets only its result.
    const double line = room.height() / static_cast<double>(inLine.size());
    double middle = room.top() + line / 2;
    for (const ChainStep& step : inLine)
        board.addCentred(
            calculationLine(board, step.part, step.calculation, board.smallest(), room.width()),
            {room.center().x(), std::exchange(middle, middle + line)}, board.colours().text);
}

Board::Text calculationLine(const Board& board, const WorkingPart& part,
                            const Calculation& calculation, int pixels, double width) {
    const CalculationColours colours{board.colourOf(false).name().toStdString(),
                                     board.colourOf(true).name().toStdString()};
    constexpr std::size_t mostTerms = 12;
    for (std::size_t terms = std::clamp<std::size_t>(calculation.terms.size(), 1, mostTerms);;
         --terms) {
        const Formula line = written(part, calculation, terms, colours);
        Board::Text text = board.formula(line, pixels);
        if (text.width <= width)
            return text;
        // Smaller type is worth it if it shows all of the terms, or the first two.
        const int smaller = static_cast<int>(pixels * width / text.width);
        if (smaller >= board.smallest() && (terms <= 2 || terms == calculation.terms.size()))
            if (const Board::Text fitting = board.formula(line, smaller); fitting.width <= width)
                return fitting;
        if (terms == 0)
            return board.number(calculation.result
                                    ? qs(briefNumber(*calculation.result, part.style.digits))
                                    : QString(),
                                pixels);
        terms = std::min(
            terms, static_cast<std::size_t>(static_cast<double>(terms) * width / text.width) + 2);
    }
}

} // namespace tapewalk::ui
