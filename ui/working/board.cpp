#include "ui/working/board.h"

#include "ui/theme/math_font.h"
#include "ui/theme/text.h"

#include <QFontMetricsF>
#include <QPainter>

#include <cmath>

namespace tapewalk::ui {
namespace {

QFont proseFont(int pixels, bool bold) {
    QFont font = textFont(1, bold ? QFont::DemiBold : QFont::Normal);
    font.setPixelSize(pixels);
    // So that words are as wide on paper as on the screen.
    font.setHintingPreference(QFont::PreferVerticalHinting);
    return font;
}

} // namespace

QRectF Board::Label::rect() const {
    return {baseline.x(), baseline.y() - text.ascent, text.width, text.height()};
}

double Board::scaled(double pixels) const {
    return std::round(pixels * m_smallest / 12);
}

QColor Board::colourOf(bool derivative) const {
    return derivative ? m_colours->backward : m_colours->forward;
}

Board::Text Board::prose(const QString& words, int pixels, bool bold) const {
    return {.face = bold ? Text::Face::BoldProse : Text::Face::Prose,
            .plain = words,
            .pixels = pixels,
            .width = QFontMetricsF(proseFont(pixels, bold)).horizontalAdvance(words),
            .ascent = 0.78 * pixels,
            .descent = 0.22 * pixels};
}

Board::Text Board::elided(const QString& words, int pixels, double width, bool bold) const {
    const QFontMetricsF metrics(proseFont(pixels, bold));
    return prose(metrics.elidedText(words, Qt::ElideMiddle, width), pixels, bold);
}

std::vector<Board::Text> Board::wrapped(const QString& words, int pixels, double width,
                                        int mostLines) const {
    std::vector<Text> lines;
    for (const QString& word : words.split(' ', Qt::SkipEmptyParts)) {
        if (Text longer = prose(lines.empty() ? word : lines.back().plain + ' ' + word, pixels);
            !lines.empty() && longer.width <= width)
            lines.back() = std::move(longer);
        else
            lines.push_back(prose(word, pixels));
        if (std::ssize(lines) > mostLines || lines.back().width > width)
            return {};
    }
    return lines;
}

Board::Text Board::number(const QString& digits, int pixels) const {
    return {.face = Text::Face::Number,
            .plain = digits,
            .pixels = pixels,
            .width = extentOf(digits, pixels).advance,
            .ascent = 0.72 * pixels,
            .descent = 0.05 * pixels};
}

Board::Text Board::formula(const Formula& formula, int pixels) const {
    const Typeset typeset(qs(formula.tex), pixels, m_smallest);
    return {Text::Face::Formula, qs(formula.text), pixels,           typeset,
            typeset.width(),     typeset.ascent(), typeset.descent()};
}

Board::Text Board::fitted(const Formula& whole, int pixels, double width) const {
    for (; pixels >= m_smallest; --pixels)
        if (Text text = formula(whole, pixels); text.width <= width)
            return text;
    return elided(formulaText(whole.text), m_smallest, width);
}

double Board::add(Text text, QPointF left, const QColor& colour) {
    const double right = left.x() + text.width;
    const double drop =
        text.face == Text::Face::Number ? 0.34 * text.pixels : mathAxis(text.pixels);
    if (!text.plain.isEmpty())
        m_labels.push_back({std::move(text), {left.x(), std::round(left.y() + drop)}, colour});
    return right;
}

void Board::addCentred(Text text, QPointF centre, const QColor& colour) {
    centre.rx() -= text.width / 2;
    add(std::move(text), centre, colour);
}

void Board::addBox(const QRectF& rect, const QColor& fill, const QPen& pen, double radius) {
    QPainterPath path;
    path.addRoundedRect(rect, radius, radius);
    add({path, fill, pen});
}

void Board::addLine(QPointF from, QPointF to, const QPen& pen, const QRectF& clip) {
    QPainterPath path(from);
    path.lineTo(to);
    add({path, {}, pen, clip});
}

void Board::paint(QPainter& painter) const {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setLayoutDirection(Qt::LeftToRight);
    for (const Shape& shape : m_shapes) {
        if (shape.clip.isValid()) {
            painter.save();
            painter.setClipRect(shape.clip, Qt::IntersectClip);
        }
        if (shape.fill.isValid())
            painter.fillPath(shape.path, shape.fill);
        if (shape.pen.style() != Qt::NoPen)
            painter.strokePath(shape.path, shape.pen);
        if (shape.clip.isValid())
            painter.restore();
    }
    for (const auto& [text, baseline, colour] : m_labels) {
        painter.setPen(colour);
        if (text.face == Text::Face::Formula) {
            text.typeset.paint(painter, baseline, colour);
        } else if (text.face == Text::Face::Number) {
            drawFormulaText(painter, baseline, text.plain, text.pixels);
        } else {
            painter.setFont(proseFont(text.pixels, text.face == Text::Face::BoldProse));
            painter.drawText(baseline, text.plain);
        }
    }
    painter.restore();
}

} // namespace tapewalk::ui
