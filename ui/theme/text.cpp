#include "ui/theme/text.h"

#include <QLabel>

namespace tapewalk::ui {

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
