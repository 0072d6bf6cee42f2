#pragma once

// The bundled font for mathematics, TeX Gyre Schola Math. All of this may be used on any thread.

#include <QFont>

class QPainter;

namespace tapewalk::ui {

/// What a run of text takes up, in pixels from the start of its baseline.
struct TextExtent {
    double advance = 0;
    /// How far its ink reaches.
    double left = 0, right = 0, ascent = 0, descent = 0;
};

QFont formulaFont(int pixels);
/// Far quicker than QFontMetrics, and the same on every device.
TextExtent extentOf(const QString& text, int pixels);
/// Draws in formulaFont(), with the painter's pen. In SVG the letters become outlines, since the
/// reader will not have the font.
void drawFormulaText(QPainter& painter, QPointF baseline, const QString& text, int pixels);

/// The italic or bold form that Unicode has for a letter or digit, or else the character itself.
char32_t mathLetter(char32_t letter, bool italic, bool bold);

} // namespace tapewalk::ui
