#include "ui/theme/math_box.h"

#include "ui/theme/math_font.h"

#include <QPainterPathStroker>
#include <QTransform>

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {
namespace {

/// Whole pixels, so that rules are sharp.
double ruleThickness(int pixels) {
    return std::max(1.0, std::round(0.05 * pixels));
}

MathBox boxOfShape(const QPainterPath& shape, double width) {
    const QRectF ink = shape.boundingRect();
    return {{{.shape = shape}}, width, -ink.top(), ink.bottom()};
}

MathBox boxOfRule(double width, int pixels) {
    QPainterPath rule;
    rule.addRect(0, -ruleThickness(pixels), width, ruleThickness(pixels));
    return boxOfShape(rule, width);
}

} // namespace

MathBox MathBox::text(const QString& text, int pixels) {
    const TextExtent extent = extentOf(text, pixels);
    const double indent = std::max(0.0, -extent.left);
    const double lean = std::max(0.0, extent.right - extent.advance);
    return {{{{indent, 0}, text, pixels}},
            indent + extent.advance + lean,
            extent.ascent,
            extent.descent,
            lean};
}

MathBox MathBox::fraction(MathBox above, MathBox below, int pixels) {
    const double margin = 0.1 * pixels, gap = 0.16 * pixels;
    const double width = std::max(above.width, below.width) + 4 * margin;
    const double rule = -std::round(mathAxis(pixels) - ruleThickness(pixels) / 2);
    // At least a strut's room, so that the fractions of one line share their baselines.
    const QPointF upper(
        (width - above.width) / 2,
        std::round(rule - ruleThickness(pixels) - gap - std::max(above.descent, 0.2 * pixels)));
    const QPointF lower((width - below.width) / 2,
                        std::round(rule + gap + std::max(below.ascent, 0.76 * pixels)));
    MathBox box;
    box.place(std::move(above), upper);
    box.place(boxOfRule(width - 2 * margin, pixels), {margin, rule});
    box.place(std::move(below), lower);
    box.width = width;
    return box;
}

MathBox MathBox::root(MathBox inside, int pixels) {
    const double em = pixels, thickness = ruleThickness(pixels);
    const double top = -std::round(std::max(inside.ascent, 0.6 * em) + 0.15 * em) - thickness / 2;
    const double bottom = std::max(inside.descent, 0.1 * em);
    const double width = 0.7 * em + inside.width + 0.1 * em;
    QPainterPath sign({0.05 * em, bottom - 0.4 * em});
    sign.lineTo(0.18 * em, bottom - 0.48 * em);
    sign.lineTo(0.36 * em, bottom);
    sign.lineTo(0.64 * em, top);
    sign.lineTo(width, top);
    QPainterPathStroker stroker;
    stroker.setWidth(thickness);
    MathBox box = boxOfShape(stroker.createStroke(sign), width + 0.05 * em);
    box.place(std::move(inside), {0.7 * em, 0});
    return box;
}

MathBox MathBox::scripted(MathBox base, MathBox below, MathBox above, int pixels) {
    const double rise = std::round(std::max(0.4 * pixels, base.ascent - 0.42 * pixels));
    double drop = std::max(0.2 * pixels, base.descent - 0.1 * pixels);
    if (!above.marks.empty())
        drop = std::max(drop, below.ascent + above.descent + 0.12 * pixels - rise);
    const QPointF upper(base.width + 0.03 * pixels, -rise);
    const QPointF lower(base.width - base.lean, std::round(drop));
    if (!below.marks.empty())
        base.place(std::move(below), lower);
    if (!above.marks.empty())
        base.place(std::move(above), upper);
    base.width += 0.04 * pixels;
    base.lean = 0;
    return base;
}

MathBox MathBox::accented(MathBox base, QChar accent, int pixels) {
    const double width = base.width, slant = 0.06 * pixels;
    const double clear = -std::round(base.ascent + 0.1 * pixels);
    if (accent == u'¯') {
        base.place(boxOfRule(std::max(width - 1.5 * slant, 0.3 * pixels), pixels),
                   {1.5 * slant, clear});
        return base;
    }
    QPainterPath shape;
    shape.addText(0, 0, formulaFont(accent == u'→' ? (pixels + 1) / 2 : pixels), accent);
    const QRectF ink = shape.boundingRect();
    base.place(boxOfShape(shape, 0), {width / 2 + slant - ink.center().x(), clear - ink.bottom()});
    base.width = width;
    return base;
}

MathBox MathBox::bracket(const QString& symbol, const MathBox& inside, int pixels) {
    const double axis = mathAxis(pixels);
    const double reach = std::max(inside.ascent - axis, inside.descent + axis);
    if (reach < 0.85 * pixels)
        return text(symbol, pixels);
    QPainterPath shape;
    shape.addText(0, 0, formulaFont(pixels), symbol);
    const QRectF ink = shape.boundingRect();
    constexpr double widening = 1.2;
    QTransform stretch;
    stretch.translate(0, -axis)
        .scale(widening, 2 * reach / std::max(ink.height(), 1.0))
        .translate(0, -ink.center().y());
    return boxOfShape(stretch.map(shape), widening * extentOf(symbol, pixels).advance);
}

void MathBox::place(MathBox other, QPointF at) {
    for (Mark& mark : other.marks) {
        mark.at += at;
        marks.push_back(std::move(mark));
    }
    width = std::max(width, at.x() + other.width);
    ascent = std::max(ascent, other.ascent - at.y());
    descent = std::max(descent, other.descent + at.y());
}

void MathBox::append(MathBox other, double gap) {
    lean = other.lean;
    width += gap;
    place(std::move(other), {width, 0});
}

} // namespace tapewalk::ui
