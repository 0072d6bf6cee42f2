#pragma once

#include "ui/theme/typeset.h"

#include <QFont>
#include <QPen>

#include <functional>

namespace tapewalk::ui {

/// For the smallest text of a view that has `font`: 18 pixels or more in a lecture hall, and
/// otherwise 11 or more. Its size is in pixels.
QFont smallestFont(QFont font);

/// Text and shapes, placed once and painted on any device. Its sizes follow one font, so the same
/// code serves a desk and a lecture hall.
class Figure {
public:
    struct Text {
        /// For a formula, its TeX.
        QString text;
        QRectF rect;
    };

    explicit Figure(const QFont& font = {});

    /// The size of its text, at least 11 pixels, and the height of a line.
    double em() const { return m_font.pixelSize(); }
    double line() const { return m_line; }
    double widthOf(const QString& text, QFont::Weight weight = QFont::Normal) const;
    /// Shortened in the middle, for names. Never give it a number.
    QString elided(const QString& text, double width) const;
    /// A little larger than the text, so that its scripts can be read.
    Typeset typeset(const QString& tex) const;

    /// One line, centred in height on `anchor`, which is at its left, centre or right.
    QRectF write(const QString& text, QPointF anchor, const QColor& colour,
                 Qt::Alignment alignment = Qt::AlignLeft, QFont::Weight weight = QFont::Normal);
    QRectF writeWrapped(const QString& text, QPointF corner, double width, const QColor& colour);
    QRectF writeFormula(const QString& tex, QPointF baseline, const QColor& colour);
    void draw(const QPainterPath& path, const QPen& pen, const QBrush& brush = {});
    void drawBox(const QRectF& rect, double radius, const QBrush& brush,
                 const QPen& pen = Qt::NoPen);
    void drawLine(QPointF from, QPointF to, const QPen& pen);
    /// `heading` is a unit vector.
    void drawArrowhead(QPointF tip, QPointF heading, double length, const QColor& colour);

    const std::vector<Text>& texts() const { return m_texts; }
    void paint(QPainter& painter) const;

private:
    QFont fontOf(QFont::Weight weight) const;
    QRectF addText(const QString& text, const QRectF& rect, int flags, const QColor& colour,
                   QFont::Weight weight);

    QFont m_font;
    double m_line = 0;
    std::vector<Text> m_texts;
    std::vector<std::function<void(QPainter&)>> m_marks;
};

} // namespace tapewalk::ui
