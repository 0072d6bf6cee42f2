#include "ui/panels/figure.h"

#include <QFontInfo>
#include <QFontMetricsF>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {
namespace {

constexpr int leastDeskPixels = 11;
constexpr int leastHallPixels = 18;

} // namespace

QFont smallestFont(QFont font) {
    const int pixels = QFontInfo(font).pixelSize();
    font.setPixelSize(
        std::max(pixels * 5 / 6, pixels >= leastHallPixels ? leastHallPixels : leastDeskPixels));
    return font;
}

Figure::Figure(const QFont& font) : m_font(font) {
    m_font.setPixelSize(std::max(QFontInfo(font).pixelSize(), leastDeskPixels));
    m_line = std::ceil(QFontMetricsF(m_font).height());
}

QFont Figure::fontOf(QFont::Weight weight) const {
    QFont font = m_font;
    font.setWeight(weight);
    return font;
}

double Figure::widthOf(const QString& text, QFont::Weight weight) const {
    return QFontMetricsF(fontOf(weight)).horizontalAdvance(text);
}

QString Figure::elided(const QString& text, double width) const {
    return QFontMetricsF(m_font).elidedText(text, Qt::ElideMiddle, width);
}

Typeset Figure::typeset(const QString& tex) const {
    return {tex, m_font.pixelSize() + 3, smallestFont(m_font).pixelSize()};
}

QRectF Figure::addText(const QString& text, const QRectF& rect, int flags, const QColor& colour,
                       QFont::Weight weight) {
    m_texts.push_back({text, rect});
    m_marks.emplace_back([=, font = fontOf(weight)](QPainter& painter) {
        painter.setFont(font);
        painter.setPen(colour);
        painter.drawText(rect, flags | Qt::TextDontClip, text);
    });
    return rect;
}

QRectF Figure::write(const QString& text, QPointF anchor, const QColor& colour,
                     Qt::Alignment alignment, QFont::Weight weight) {
    const double width = widthOf(text, weight);
    const double before = alignment & Qt::AlignRight     ? width
                          : alignment & Qt::AlignHCenter ? width / 2
                                                         : 0;
    return addText(text, {anchor.x() - before, anchor.y() - m_line / 2, width, m_line},
                   Qt::AlignCenter, colour, weight);
}

QRectF Figure::writeWrapped(const QString& text, QPointF corner, double width,
                            const QColor& colour) {
    const QRectF needed =
        QFontMetricsF(m_font).boundingRect({corner, QSizeF(width, 0)}, Qt::TextWordWrap, text);
    return addText(text, {corner, QSizeF(std::max(width, needed.width()), needed.height())},
                   Qt::TextWordWrap, colour, QFont::Normal);
}

QRectF Figure::writeFormula(const QString& tex, QPointF baseline, const QColor& colour) {
    const Typeset formula = typeset(tex);
    m_texts.push_back({tex, formula.rectAt(baseline)});
    m_marks.emplace_back([=](QPainter& painter) { formula.paint(painter, baseline, colour); });
    return m_texts.back().rect;
}

void Figure::draw(const QPainterPath& path, const QPen& pen, const QBrush& brush) {
    m_marks.emplace_back([=](QPainter& painter) {
        painter.setPen(pen);
        painter.setBrush(brush);
        painter.drawPath(path);
    });
}

void Figure::drawBox(const QRectF& rect, double radius, const QBrush& brush, const QPen& pen) {
    QPainterPath path;
    path.addRoundedRect(rect, radius, radius);
    draw(path, pen, brush);
}

void Figure::drawLine(QPointF from, QPointF to, const QPen& pen) {
    QPainterPath path(from);
    path.lineTo(to);
    draw(path, pen);
}

void Figure::drawArrowhead(QPointF tip, QPointF heading, double length, const QColor& colour) {
    const QPointF base = tip - heading * length;
    const QPointF across = QPointF(-heading.y(), heading.x()) * length * 0.55;
    QPainterPath head;
    head.addPolygon(QPolygonF{tip, base + across, base - across, tip});
    draw(head, Qt::NoPen, colour);
}

void Figure::paint(QPainter& painter) const {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    for (const auto& mark : m_marks)
        mark(painter);
    painter.restore();
}

} // namespace tapewalk::ui
