#pragma once

// Between the engine's UTF-8 and what Qt shows. Users' text must never be read as markup.

#include "engine/graph/ids.h"

#include <QColor>
#include <QString>

#include <string_view>

class QLabel;
class QWidget;

namespace tapewalk::ui {

inline QString qs(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// The same for a formula that may hold an adjoint's bar, which some fonts misplace.
QString formulaText(std::string_view formula);
/// "ε₂"
QString passSymbol(DiffPassId pass);
/// A typed number as the language spells it: a comma is a decimal mark too. Where the locale could
/// mean a thousand by "1,000", the comma stays, and the text is then no number.
QString plainNumber(QString typed);

/// `text` as rich text that shows it literally: for tooltips, and for parts of rich labels.
QString plainTip(const QString& text);
/// The same, in a colour.
QString coloured(const QString& text, const QColor& colour);
/// A label that never reads its text as markup. For `role`, see styleSheetOf().
QLabel* plainLabel(const QString& text = {}, const char* role = "", QWidget* parent = nullptr);

} // namespace tapewalk::ui
