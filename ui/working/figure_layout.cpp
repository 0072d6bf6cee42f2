#include "ui/working/figure_layout.h"

#include "ui/theme/text.h"

#include <QCoreApplication>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tapewalk::ui {
namespace {

constexpr Index mostBars = 6;

/// Broken where it is not finite, and across a pole.
QPainterPath pathOfCurve(const CurveFigure& curve,
                         const std::function<QPointF(double, double)>& place) {
    QPainterPath path;
    const double span = curve.top - curve.bottom;
    double last = NAN;
    for (std::size_t i = 0; i < curve.samples.size(); ++i) {
        const double y = std::clamp(curve.samples[i], curve.bottom - span, curve.top + span);
        const double share = static_cast<double>(i) / static_cast<double>(curve.samples.size() - 1);
        const QPointF point = place(std::lerp(curve.left, curve.right, share), y);
        if (std::abs(y - last) < 1.5 * span)
            path.lineTo(point);
        else if (!std::isnan(y))
            path.moveTo(point);
        last = y;
    }
    return path;
}

void addCurve(Board& board, const CurveFigure& curve, const QRectF& room, int digits) {
    const Theme& colours = board.colours();
    const int pixels = board.smallest() + 1;
    const double line = board.scaled(18);
    const QRectF plot = room.adjusted(0, line, 0, -line);
    const auto place = [&](double x, double y) {
        return QPointF(plot.left() + plot.width() * (x - curve.left) / (curve.right - curve.left),
                       plot.bottom() -
                           plot.height() * (y - curve.bottom) / (curve.top - curve.bottom));
    };
    board.addBox(plot, colours.canvas, QPen(colours.grid), 4);
    const QPointF origin = place(0, 0), point = place(curve.x, curve.y);
    board.addLine({origin.x(), plot.top()}, {origin.x(), plot.bottom()}, QPen(colours.border));
    if (curve.bottom < 0 && curve.top > 0)
        board.addLine({plot.left(), origin.y()}, {plot.right(), origin.y()}, QPen(colours.border));
    board.addLine(point, {point.x(), plot.bottom()}, QPen(colours.faintText, 1, Qt::DashLine));
    board.add({pathOfCurve(curve, place),
               {},
               QPen(colours.forward, board.scaled(2), Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin),
               plot});
    if (curve.slope && std::isfinite(*curve.slope)) {
        QLineF tangent(point, place(curve.x + (curve.right - curve.left),
                                    curve.y + *curve.slope * (curve.right - curve.left)));
        tangent.setLength(plot.width() / 3);
        board.addLine(2 * point - tangent.p2(), tangent.p2(),
                      QPen(colours.backward, board.scaled(2)), plot);
    }
    const double radius = board.scaled(4);
    board.addBox({point - QPointF(radius, radius), 2 * QSizeF(radius, radius)}, colours.text,
                 QPen(colours.base, 1.5), radius);

    // A name is left out before its number is.
    const auto reading = [&](const Formula& name, double value) {
        const Formula shown = briefFormula(value, digits);
        const Board::Text whole =
            board.formula({name.text + " = " + shown.text, name.tex + '=' + shown.tex}, pixels);
        return whole.width <= room.width() ? whole
                                           : board.number(qs(briefNumber(value, 3)), pixels);
    };
    const Board::Text below = reading(curve.input, curve.x);
    board.add(
        below,
        {std::max(room.left(), std::min(point.x() - below.width / 2, room.right() - below.width)),
         room.bottom() - line / 2},
        colours.mutedText);
    const std::string slope = QCoreApplication::translate("Working", "slope").toStdString();
    board.addCentred(
        curve.slope ? reading(Formula::words(slope), *curve.slope) : reading(curve.output, curve.y),
        {room.center().x(), room.top() + line / 2 - 2}, board.colourOf(bool(curve.slope)));
}

/// The classes that get a bar: the chosen one, the true one, and the likeliest of the rest.
std::vector<std::size_t> classesShown(const BarsFigure& bars, std::size_t most) {
    std::vector<std::size_t> classes(bars.probabilities.size());
    std::iota(classes.begin(), classes.end(), 0);
    const auto weight = [&](std::size_t at) {
        const double p = bars.probabilities[at];
        return at == bars.chosen || at == bars.label ? 2 : std::isnan(p) ? 0 : p;
    };
    most = std::min(most, classes.size());
    std::ranges::partial_sort(classes, classes.begin() + static_cast<std::ptrdiff_t>(most),
                              std::greater(), weight);
    classes.resize(most);
    std::ranges::sort(classes);
    return classes;
}

double barPitch(const Board& board) {
    return board.number(QStringLiteral("−0.00"), board.smallest()).width + board.scaled(5);
}

double barGutter(const Board& board) {
    return board.scaled(36);
}

void addBars(Board& board, const BarsFigure& bars, const QRectF& room, bool backwards) {
    const Theme& colours = board.colours();
    const int pixels = board.smallest();
    const double line = std::round(1.25 * pixels), pitch = barPitch(board);
    const double left = room.left() + barGutter(board);
    const std::vector<std::size_t> classes = classesShown(
        bars, static_cast<std::size_t>(std::max(0.0, (room.right() - left + 1) / pitch)));
    std::vector<Formula> rows{{"p", "p"}};
    if (bars.label)
        rows.push_back({"y", "y"});
    if (bars.label && backwards)
        rows.push_back({"p − y", "p{-}y"});
    const double top = room.top() + line + 2;
    const double floor = room.bottom() - line * static_cast<double>(rows.size()) - 3;
    const auto rowAt = [&](std::size_t row) {
        return floor + 3 + line * (static_cast<double>(row) + 0.5);
    };
    const QColor inks[] = {colours.forward, colours.text, colours.backward};
    board.add(board.prose(QCoreApplication::translate("Working", "class"), pixels),
              {room.left(), room.top() + line / 2}, colours.mutedText);
    for (std::size_t row = 0; row < rows.size(); ++row)
        board.add(board.formula(rows[row], pixels + 1), {room.left(), rowAt(row)}, inks[row]);

    double middle = left + pitch / 2;
    for (const std::size_t at : classes) {
        const double p = bars.probabilities[at], y = at == bars.label;
        const auto bar = [&](double from, double to) {
            return QRectF(QPointF(middle - 0.3 * pitch, std::lerp(floor, top, to)),
                          QPointF(middle + 0.3 * pitch, std::lerp(floor, top, from)));
        };
        if (at == bars.chosen && (backwards || !bars.label))
            board.addBox({middle - pitch / 2, room.top(), pitch, room.height()},
                         colours.tint(colours.cursor, 0.16), Qt::NoPen, 4);
        if (at == bars.label)
            board.addBox(bar(0, 1), backwards ? colours.tint(colours.backward, 0.3) : QColor(),
                         QPen(colours.mutedText, 1, Qt::DashLine));
        if (!std::isnan(p))
            board.addBox(bar(0, p), colours.activations);
        if (const Board::Text index = board.number(QString::number(at), pixels);
            index.width < pitch)
            board.addCentred(index, {middle, room.top() + line / 2}, colours.mutedText);
        const std::string numbers[] = {fmt::format("{:.2f}", p), fmt::format("{}", y),
                                       fmt::format("{:.2f}", p - y)};
        for (std::size_t row = 0; row < rows.size(); ++row)
            board.addCentred(board.number(qs(numbers[row]).replace(u'-', u'−'), pixels),
                             {middle, rowAt(row)}, inks[row]);
        middle += pitch;
    }
    board.addLine({left, floor + 0.5}, {middle - pitch / 2, floor + 0.5}, QPen(colours.edge));
}

} // namespace

double figureWidth(const Board& board, const WorkingPart& part) {
    if (!hasBars(part))
        return hasCurve(part) ? 120 + board.scaled(70) : 0;
    const Shape& scores = part.snapshot.walk().graph()[part.computed().inputs[0]].type.shape;
    const Index classes = std::clamp<Index>(scores.empty() ? 1 : scores.back(), 3, mostBars);
    return barGutter(board) + barPitch(board) * static_cast<double>(classes);
}

void addFigure(Board& board, const WorkingPart& part, const Calculation& calculation,
               const QRectF& room) {
    if (calculation.curve)
        addCurve(board, *calculation.curve, room, part.style.digits);
    else if (calculation.bars)
        addBars(board, *calculation.bars, room, part.kind == WorkingPart::Kind::Gradient);
}

} // namespace tapewalk::ui
