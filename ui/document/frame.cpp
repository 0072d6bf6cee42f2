#include "ui/document/frame.h"

#include <QMainWindow>
#include <QMenu>

namespace tapewalk::ui {

QAction* Frame::addCommand(Menu to, const QString& text, const QList<QKeySequence>& shortcuts,
                           std::function<void()> slot) {
    return install(new QAction(&mainWindow()), to, text, shortcuts, std::move(slot));
}

QAction* Frame::addCommand(ActionId id, Menu to, const QString& text,
                           const QList<QKeySequence>& shortcuts, std::function<void()> slot) {
    return install(action(id), to, text, shortcuts, std::move(slot));
}

QAction* Frame::action(ActionId id) {
    QAction*& known = m_actions[id];
    if (!known)
        known = new QAction(&mainWindow());
    return known;
}

QAction* Frame::install(QAction* command, Menu to, const QString& text,
                        const QList<QKeySequence>& shortcuts, std::function<void()> slot) {
    command->setText(text);
    command->setShortcuts(shortcuts);
    QObject::connect(command, &QAction::triggered, command, std::move(slot));
    menu(to).addAction(command);
    mainWindow().addAction(command);
    return command;
}

} // namespace tapewalk::ui
