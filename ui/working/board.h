#pragma once

#include "engine/debugger/formula.h"
#include "ui/theme/theme.h"
#include "ui/theme/typeset.h"

#include <QPen>

namespace tapewalk::ui {

/// Shapes and text, laid out and ready to be painted on any device. Text is over the shapes.
class Board {
public:
    /// A piece of text that is measured, and not yet placed.
    struct Text {
        enum class Face : std::uint8_t { Prose, BoldProse, Number, Formula };

        Face face = Face::Prose;
        /// What it says, without markup.
        QString plain;
        int pixels = 0;
        Typeset typeset;
        double width = 0, ascent = 0, descent = 0;

        double height() const { return ascent + descent; }
    };
    struct Label {
        Text text;
        QPointF baseline;
        QColor colour;

        QRectF rect() const;
    };
    struct Shape {
        QPainterPath path;
        QColor fill;
        QPen pen = Qt::NoPen;
        /// If it is valid, the shape is cut off there.
        QRectF clip;
    };

    /// No text is smaller than `smallest` pixels.
    Board(const Theme& colours, int smallest) : m_colours(&colours), m_smallest(smallest) {}

    const Theme& colours() const { return *m_colours; }
    int smallest() const { return m_smallest; }
    /// A length that is `pixels` beside text of the usual size.
    double scaled(double pixels) const;
    QColor colourOf(bool derivative) const;

    Text prose(const QString& words, int pixels, bool bold = false) const;
    /// With its middle left out, if it is wider than `width`.
    Text elided(const QString& words, int pixels, double width, bool bold = false) const;
    /// Broken at spaces. Empty if that takes more than `mostLines`.
    std::vector<Text> wrapped(const QString& words, int pixels, double width, int mostLines) const;
    Text number(const QString& digits, int pixels) const;
    Text formula(const Formula& formula, int pixels) const;
    /// Smaller if need be, and at last as plain text with its middle left out.
    Text fitted(const Formula& formula, int pixels, double width) const;

    /// Places text so that a minus sign in it would lie at `left.y()`. Gives its right end.
    double add(Text text, QPointF left, const QColor& colour);
    void addCentred(Text text, QPointF centre, const QColor& colour);
    void add(Shape shape) { m_shapes.push_back(std::move(shape)); }
    void addBox(const QRectF& rect, const QColor& fill, const QPen& pen = Qt::NoPen,
                double radius = 0);
    void addLine(QPointF from, QPointF to, const QPen& pen, const QRectF& clip = {});

    const std::vector<Label>& labels() const { return m_labels; }
    void paint(QPainter& painter) const;

private:
    const Theme* m_colours;
    int m_smallest;
    std::vector<Shape> m_shapes;
    std::vector<Label> m_labels;
};

} // namespace tapewalk::ui
