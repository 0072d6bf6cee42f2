#include "ui/theme/text.h"

#include <QLabel>
#include <QLocale>
#include <QRegularExpression>

namespace tapewalk::ui {

QString formulaText(std::string_view formula) {
    // DejaVu Sans hangs the bar below a c, unless a joiner stands between them.
    return qs(formula).replace(QStringLiteral("c\u0304"), QStringLiteral("c\u200D\u0304"));
}

QString passSymbol(DiffPassId pass) {
    QString symbol = QStringLiteral("ε");
    for (const QChar digit : QString::number(pass.index()))
        symbol += QChar(u'₀' + digit.digitValue());
    return symbol;
}

QString plainNumber(QString typed) {
    static const QRegularExpression thousands(R"(^[-+]?[1-9]\d{0,2},\d{3}(?!\d))");
    typed = typed.replace(u'−', u'-').trimmed();
    const bool ambiguous = QLocale().decimalPoint() != u',' && typed.contains(thousands);
    return ambiguous ? typed : typed.replace(u',', u'.');
}

QString plainTip(const QString& text) {
    return "<span>" + text.toHtmlEscaped().replace('\n', "<br>") + "</span>";
}

QString coloured(const QString& text, const QColor& colour) {
    return "<span style='color:" + colour.name() + "'>" + plainTip(text) + "</span>";
}

QLabel* plainLabel(const QString& text, const char* role, QWidget* parent) {
    auto* label = new QLabel(parent);
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setProperty("role", QString::fromLatin1(role));
    return label;
}

} // namespace tapewalk::ui
