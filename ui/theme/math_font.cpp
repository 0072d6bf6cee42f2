#include "ui/theme/math_font.h"

#include <QFontDatabase>
#include <QFontMetricsF>
#include <QHash>
#include <QPaintEngine>
#include <QPainter>
#include <QPainterPath>

#include <algorithm>

namespace tapewalk::ui {
namespace {

/// In ems.
TextExtent measuredExtent(const QString& text) {
    constexpr int size = 200;
    constexpr qsizetype mostRemembered = 4096;
    thread_local QHash<QString, TextExtent> known;
    if (const auto found = known.constFind(text); found != known.cend())
        return *found;
    if (known.size() > mostRemembered)
        known.clear();
    const QFontMetricsF metrics(formulaFont(size));
    const QRectF ink = metrics.tightBoundingRect(text);
    return known[text] = {metrics.horizontalAdvance(text) / size, ink.left() / size,
                          ink.right() / size, -ink.top() / size, ink.bottom() / size};
}

} // namespace

QFont formulaFont(int pixels) {
    static const QStringList families = QFontDatabase::applicationFontFamilies(
        QFontDatabase::addApplicationFont(QStringLiteral(":/fonts/texgyreschola-math.otf")));
    QFont font(families);
    font.setPixelSize(pixels);
    font.setKerning(false);
    font.setHintingPreference(QFont::PreferVerticalHinting);
    return font;
}

TextExtent extentOf(const QString& text, int pixels) {
    TextExtent all;
    // Numbers and English words are as wide as their characters. Other scripts need shaping.
    if (std::ranges::all_of(text, [](QChar c) { return c.unicode() < 128 || c == u'−'; })) {
        for (const QChar c : text) {
            const TextExtent one = measuredExtent(c);
            all = {all.advance + one.advance, std::min(all.left, all.advance + one.left),
                   all.advance + one.right, std::max(all.ascent, one.ascent),
                   std::max(all.descent, one.descent)};
        }
    } else {
        all = measuredExtent(text);
    }
    return {all.advance * pixels, all.left * pixels, all.right * pixels, all.ascent * pixels,
            all.descent * pixels};
}

void drawFormulaText(QPainter& painter, QPointF baseline, const QString& text, int pixels) {
    if (painter.paintEngine()->type() == QPaintEngine::SVG) {
        QPainterPath outline;
        outline.addText(baseline, formulaFont(pixels), text);
        painter.fillPath(outline, painter.pen().color());
        return;
    }
    const QFont font = formulaFont(pixels);
    if (painter.font() != font)
        painter.setFont(font);
    painter.drawText(baseline, text);
}

char32_t mathLetter(char32_t letter, bool italic, bool bold) {
    if (!italic && !bold)
        return letter;
    // Unicode has the alphabets in the order bold, italic, bold italic.
    const char32_t form = italic ? 1 + bold : 0;
    const char32_t latin = 0x1D400 + 52 * form, greek = 0x1D6A8 + 58 * form;
    if (letter == U'h' && form == 1)
        return U'ℎ';
    if (letter >= U'A' && letter <= U'Z')
        return latin + letter - U'A';
    if (letter >= U'a' && letter <= U'z')
        return latin + 26 + letter - U'a';
    if (letter >= U'α' && letter <= U'ω')
        return greek + 26 + letter - U'α';
    if (const auto at = std::u32string_view(U"∂ϵϑϰϕ").find(letter); at != std::u32string_view::npos)
        return greek + 51 + static_cast<char32_t>(at);
    return bold && letter >= U'0' && letter <= U'9' ? 0x1D7CE + letter - U'0' : letter;
}

} // namespace tapewalk::ui
