#include "ui/shell/prompts.h"

#include "engine/tensor/error.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QDialogButtonBox>
#include <QLabel>
#include <QLineEdit>
#include <QVBoxLayout>

namespace tapewalk::ui {

QMessageBox::StandardButton ask(QWidget* parent, QMessageBox::Icon icon, const QString& text,
                                const QString& detail, QMessageBox::StandardButtons buttons) {
    QMessageBox box(icon, QStringLiteral("Tapewalk"), {}, buttons, parent);
    box.setTextFormat(Qt::PlainText);
    box.setText(text + "\n\n" + detail);
    return static_cast<QMessageBox::StandardButton>(box.exec());
}

bool promptForLine(QWidget* parent, const QString& title, const QString& question,
                   const QString& suggestion, const std::function<void(const QString&)>& take) {
    QDialog dialog(parent);
    dialog.setWindowTitle(title);
    QLabel* label = plainLabel(question);
    QLabel* refusal = plainLabel({}, "error");
    label->setWordWrap(true);
    refusal->setWordWrap(true);
    auto* line = new QLineEdit(suggestion);
    line->setAccessibleName(title);
    line->setFont(codeFont(1.15));
    line->setMinimumWidth(line->fontMetrics().horizontalAdvance('0') * 44);
    line->selectAll();
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    auto* column = new QVBoxLayout(&dialog);
    column->setSizeConstraint(QLayout::SetFixedSize);
    for (QWidget* part : std::initializer_list<QWidget*>{label, line, refusal, buttons})
        column->addWidget(part);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, [&] {
        try {
            take(line->text());
            dialog.accept();
        } catch (const Error& error) {
            refusal->setText(qs(error.what()));
        }
    });
    return dialog.exec() == QDialog::Accepted;
}

} // namespace tapewalk::ui
