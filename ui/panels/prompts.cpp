#include "ui/panels/prompts.h"

#include "engine/tensor/error.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QVBoxLayout>

#include <memory>

namespace tapewalk::ui {
namespace {

void showFileDialog(QFileDialog* dialog, PathChosen chosen) {
    showDialog(dialog, [dialog, chosen = std::move(chosen)] {
        if (const QStringList paths = dialog->selectedFiles(); !paths.isEmpty())
            chosen(paths.first());
    });
}

} // namespace

void showDialog(QDialog* dialog, std::function<void()> accepted) {
    QObject::connect(dialog, &QDialog::accepted, dialog, std::move(accepted));
    QObject::connect(dialog, &QDialog::finished, dialog, &QObject::deleteLater);
    dialog->open();
}

void ask(QWidget* parent, QMessageBox::Icon icon, const QString& text, const QString& detail,
         QMessageBox::StandardButtons buttons,
         std::function<void(QMessageBox::StandardButton)> answered) {
    auto* box = new QMessageBox(icon, QStringLiteral("Tapewalk"), {}, buttons, parent);
    box->setTextFormat(Qt::PlainText);
    box->setText(text + "\n\n" + detail);
    QObject::connect(box, &QDialog::finished, box, [box, answered = std::move(answered)] {
        box->deleteLater();
        if (answered)
            answered(box->standardButton(box->clickedButton()));
    });
    box->open();
}

void promptForLine(QWidget* parent, const QString& title, const QString& question,
                   const QString& suggestion, LineReader read) {
    auto* dialog = new QDialog(parent);
    dialog->setWindowTitle(title);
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
    auto* column = new QVBoxLayout(dialog);
    column->setSizeConstraint(QLayout::SetFixedSize);
    for (QWidget* part : std::initializer_list<QWidget*>{label, line, refusal, buttons})
        column->addWidget(part);
    const auto act = std::make_shared<std::function<void()>>();
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, [=, read = std::move(read)] {
        try {
            *act = read(line->text());
        } catch (const Error& error) {
            return refusal->setText(qs(error.what()));
        }
        dialog->accept();
    });
    showDialog(dialog, [act] { (*act)(); });
}

void chooseFileToOpen(QWidget* parent, const QString& title, const QString& folder,
                      const QString& filter, PathChosen chosen) {
    auto* dialog = new QFileDialog(parent, title, folder, filter);
    dialog->setFileMode(QFileDialog::ExistingFile);
    showFileDialog(dialog, std::move(chosen));
}

void chooseFileToSave(QWidget* parent, const QString& title, const QString& folder,
                      const QString& stem, const QList<FileKind>& kinds, PathChosen chosen) {
    auto* dialog = new QFileDialog(parent, title, folder);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    QStringList filters;
    for (const FileKind& kind : kinds)
        filters << QString("%1 (*.%2)").arg(kind.name, kind.ending);
    dialog->setNameFilters(filters);
    dialog->setDefaultSuffix(kinds.first().ending);
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, [=](const QString& filter) {
        dialog->setDefaultSuffix(kinds.value(filters.indexOf(filter)).ending);
    });
    dialog->selectFile(stem + '.' + kinds.first().ending);
    showFileDialog(dialog, std::move(chosen));
}

} // namespace tapewalk::ui
