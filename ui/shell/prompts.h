#pragma once

// Modal questions. All their text is plain.

#include <QMessageBox>

#include <functional>

namespace tapewalk::ui {

QMessageBox::StandardButton ask(QWidget* parent, QMessageBox::Icon icon, const QString& text,
                                const QString& detail, QMessageBox::StandardButtons buttons);

/// Asks for a line and hands it to `take`. If that throws an Error, the dialog shows it and stays
/// open with what was typed. False if it was cancelled.
bool promptForLine(QWidget* parent, const QString& title, const QString& question,
                   const QString& suggestion, const std::function<void(const QString&)>& take);

} // namespace tapewalk::ui
