#pragma once

#include "ui/theme/math_box.h"

class QPainter;

namespace tapewalk::ui {

/// One line of simple TeX mathematics, laid out: `\frac{\partial f}{\partial x_1} = 2x^2`. It knows
/// scripts, \frac, \sqrt, accents, Greek letters, sums, the usual symbols and functions, \mathrm,
/// \mathbf, \text and `\textcolor{#0b6cb0}{…}`. Brackets grow with what they hold. Any text is
/// accepted, and a command that it does not know is shown as it was typed.
///
/// A user's name must come through Formula::name(), which escapes it.
class Typeset {
public:
    Typeset() = default;
    /// Scripts are smaller than `pixels`, but never smaller than `smallest`.
    Typeset(const QString& tex, int pixels, int smallest = 11);

    /// The extent of its ink, from the start of its baseline.
    double width() const { return m_box.width; }
    double ascent() const { return m_box.ascent; }
    double descent() const { return m_box.descent; }
    double height() const { return ascent() + descent(); }
    QRectF rectAt(QPointF baseline) const;

    /// On any device: the screen, SVG or PDF. It leaves the painter as it was.
    void paint(QPainter& painter, QPointF baseline, const QColor& colour) const;
    /// Aligned in `within`, which does not clip it.
    void paint(QPainter& painter, const QRectF& within, Qt::Alignment alignment,
               const QColor& colour) const;

private:
    MathBox m_box;
};

/// `tex` in a colour of its own, for a Typeset.
QString texColoured(const QString& tex, const QColor& colour);

} // namespace tapewalk::ui
