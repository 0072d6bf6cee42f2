#pragma once

// The boxes that a formula is assembled from. Views use Typeset.

#include <QColor>
#include <QPainterPath>
#include <QString>

#include <vector>

namespace tapewalk::ui {

/// Letters and strokes, placed in pixels from the start of a baseline.
struct MathBox {
    /// A run of text or, if it has none, a shape to fill.
    struct Mark {
        QPointF at;
        QString text;
        int pixels = 0;
        QPainterPath shape;
        /// Invalid for the colour that the formula is painted in.
        QColor colour;
    };

    std::vector<Mark> marks;
    double width = 0, ascent = 0, descent = 0;
    /// How much of the width is there only because the last letter leans.
    double lean = 0;

    static MathBox text(const QString& text, int pixels);
    static MathBox fraction(MathBox above, MathBox below, int pixels);
    static MathBox root(MathBox inside, int pixels);
    /// Either script may be empty.
    static MathBox scripted(MathBox base, MathBox below, MathBox above, int pixels);
    /// `accent` is a spacing character, such as ˙. A bar, ¯, is as wide as the box.
    static MathBox accented(MathBox base, QChar accent, int pixels);
    /// A bracket that is tall enough for `inside`.
    static MathBox bracket(const QString& symbol, const MathBox& inside, int pixels);

    /// Adds `other` with its origin at `at`, and grows to hold it.
    void place(MathBox other, QPointF at);
    void append(MathBox other, double gap = 0);
};

/// How far above the baseline a fraction's rule and a minus sign lie.
inline double mathAxis(int pixels) {
    return 0.26 * pixels;
}

} // namespace tapewalk::ui
