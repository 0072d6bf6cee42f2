#include "ui/theme/number_fitting.h"

#include <QRegularExpression>
#include <QStyle>
#include <QWidget>

#include <algorithm>

namespace tapewalk::ui {
namespace {

/// The sign, and the magnitude. Digits within a name, as in `layers.12.w` or `h#3`, are no number.
const QRegularExpression& numberPattern() {
    static const QRegularExpression pattern(
        QStringLiteral(R"((?<![\w.#])([-−]?+)(\d++(?:\.\d++)?+(?:e[-+]?\d++)?+)(?![\w.]))"),
        QRegularExpression::UseUnicodePropertiesOption);
    return pattern;
}

QString withDigits(const QString& text, int digits) {
    static const QRegularExpression padding(QStringLiteral(R"((?<=e)\+0*|(?<=e-)0+)"));
    QString result;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& number : numberPattern().globalMatch(text)) {
        bool isFinite = false;
        const double magnitude = number.captured(2).toDouble(&isFinite);
        const QString rounded = QString::number(magnitude, 'g', digits).remove(padding);
        if (!isFinite || rounded.size() >= number.capturedLength(2))
            continue;
        (result += text.mid(done, number.capturedStart(2) - done)) += rounded;
        done = number.capturedEnd(2);
    }
    return result + text.mid(done);
}

} // namespace

QString fittedText(const QString& text, const QFontMetrics& metrics, int width,
                   Qt::TextElideMode mode) {
    const auto fits = [&](const QString& tried) {
        return metrics.horizontalAdvance(tried) <= width;
    };
    if (fits(text))
        return text;
    if (!text.contains(numberPattern()))
        return metrics.elidedText(text, mode, width);
    for (int digits = 6; digits > 0; --digits)
        if (QString rounded = withDigits(text, digits); fits(rounded))
            return rounded;
    // What is left of a long list is worth more with a few digits than with one.
    const QString rounded = withDigits(text, 3);
    qsizetype kept = metrics.elidedText(rounded, Qt::ElideRight, width).size() - 1;
    for (const QRegularExpressionMatch& number : numberPattern().globalMatch(rounded))
        if (number.capturedStart() < kept && kept < number.capturedEnd())
            kept = number.capturedStart();
    return rounded.left(std::max<qsizetype>(kept, 0)) + QChar(u'…');
}

void NumberFittingDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                                  const QModelIndex& index) const {
    QStyleOptionViewItem cell = option;
    initStyleOption(&cell, index);
    const QStyle& style = *cell.widget->style();
    const int margin = style.pixelMetric(QStyle::PM_FocusFrameHMargin, nullptr, cell.widget) + 1;
    const QRect room = style.subElementRect(QStyle::SE_ItemViewItemText, &cell, cell.widget);
    cell.text = fittedText(cell.text, QFontMetrics(cell.font), room.width() - 2 * margin,
                           cell.textElideMode);
    // The style measures in fractions of a pixel, and might elide what has just been fitted.
    cell.textElideMode = Qt::ElideNone;
    style.drawControl(QStyle::CE_ItemViewItem, &cell, painter, cell.widget);
}

} // namespace tapewalk::ui
