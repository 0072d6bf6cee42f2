#include "ui/canvas/lettering.h"

#include "ui/theme/theme.h"

#include <QPainter>

namespace tapewalk::ui {

Lettering::Lettering() {
    constexpr std::pair<int, QFont::Weight> styles[] = {
        {13, QFont::DemiBold}, {smallest, QFont::Normal}, {13, QFont::Normal},
        {19, QFont::Normal},   {24, QFont::Medium},       {36, QFont::Medium},
    };
    for (const auto& [pixels, weight] : styles) {
        QFont font = textFont(1, weight);
        font.setPixelSize(pixels);
        font.setHintingPreference(QFont::PreferNoHinting);
        font.setStyleStrategy(QFont::NoSubpixelAntialias);
        font.setKerning(false);
        const QFontMetricsF metrics(font);
        m_typefaces.push_back({font, metrics, metrics.capHeight()});
    }
}

double Lettering::width(Style style, QStringView text) const {
    const Typeface& face = m_typefaces[style];
    double total = 0;
    for (const QChar letter : text) {
        auto advance = face.advances.constFind(letter);
        if (advance == face.advances.constEnd())
            advance = face.advances.insert(letter, letter.isSurrogate()
                                                       ? face.font.pixelSize() * 0.6
                                                       : face.metrics.horizontalAdvance(letter));
        total += *advance;
    }
    return total;
}

QString Lettering::fitted(Style style, const QString& text, double room) const {
    return width(style, text) <= room
               ? text
               : m_typefaces[style].metrics.elidedText(text, Qt::ElideMiddle, room);
}

double Lettering::draw(QPainter& painter, Style style, const QColor& colour, QPointF anchor,
                       const QString& text, Qt::AlignmentFlag side) const {
    if (text.isEmpty())
        return 0;
    const double extent = width(style, text);
    const double shift = side == Qt::AlignLeft ? 0 : side == Qt::AlignRight ? extent : extent / 2;
    painter.setFont(m_typefaces[style].font);
    painter.setPen(colour);
    painter.drawText(anchor + QPointF(-shift, m_typefaces[style].capHeight / 2), text);
    return extent;
}

} // namespace tapewalk::ui
