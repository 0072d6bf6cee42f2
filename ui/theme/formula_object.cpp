#include "ui/theme/formula_object.h"

#include "ui/theme/typeset.h"

#include <QFontInfo>
#include <QFontMetrics>
#include <QPainter>
#include <QTextDocument>

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {
namespace {

struct InlineFormula {
    InlineFormula(const QTextDocument& document, const QTextFormat& format) {
        const QFont font = format.toCharFormat().font().resolve(document.defaultFont());
        // The formulas' font has smaller letters than the window's.
        typeset = Typeset(FormulaObject::texOf(format), qRound(QFontInfo(font).pixelSize() * 1.15));
        middle = QFontMetrics(format.toCharFormat().font()).xHeight() / 4.0;
    }

    Typeset typeset;
    /// How far above the baseline Qt puts the centre of an object with AlignMiddle.
    double middle = 0;
};

} // namespace

QSizeF FormulaObject::intrinsicSize(QTextDocument* document, int, const QTextFormat& format) {
    const InlineFormula formula(*document, format);
    return {formula.typeset.width() + 1, 2 * std::max(formula.typeset.ascent() - formula.middle,
                                                      formula.typeset.descent() + formula.middle)};
}

void FormulaObject::drawObject(QPainter* painter, const QRectF& rect, QTextDocument* document, int,
                               const QTextFormat& format) {
    const InlineFormula formula(*document, format);
    formula.typeset.paint(*painter, {rect.left(), std::ceil(rect.center().y() + formula.middle)},
                          format.hasProperty(QTextFormat::ForegroundBrush)
                              ? format.foreground().color()
                              : painter->pen().color());
}

QString FormulaObject::texOf(const QTextFormat& format) {
    const QString tail = format.stringProperty(tailProperty);
    return format.stringProperty(texProperty) + (tail.isEmpty() ? tail : "\\text{" + tail + '}');
}

} // namespace tapewalk::ui
