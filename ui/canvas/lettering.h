#pragma once

#include <QFontMetricsF>
#include <QHash>

#include <vector>

class QPainter;

namespace tapewalk::ui {

/// The picture's type. It is unhinted and sized in the scene's pixels, so that text takes the same
/// room at every zoom and in every export. Each thread needs its own.
class Lettering {
public:
    enum Style : std::uint8_t { Name, Formula, Number, Sign, Far, Farther };

    /// The height of Formula, than which nothing in a picture is smaller.
    static constexpr int smallest = 12;

    Lettering();

    int pixels(Style style) const { return m_typefaces[style].font.pixelSize(); }
    /// Quick enough to call for every box of a large graph.
    double width(Style style, QStringView text) const;
    /// `text`, with its middle left out if it is wider than `room`.
    QString fitted(Style style, const QString& text, double room) const;
    /// Draws a line whose middle is at the height of `anchor`, and gives its width.
    double draw(QPainter& painter, Style style, const QColor& colour, QPointF anchor,
                const QString& text, Qt::AlignmentFlag side = Qt::AlignLeft) const;

private:
    struct Typeface {
        QFont font;
        QFontMetricsF metrics;
        double capHeight = 0;
        mutable QHash<QChar, double> advances;
    };

    std::vector<Typeface> m_typefaces;
};

} // namespace tapewalk::ui
