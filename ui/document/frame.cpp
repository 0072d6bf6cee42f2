#include "ui/document/frame.h"

#include <QMainWindow>
#include <QMenu>

namespace tapewalk::ui {

QAction* Frame::addCommand(Menu to, const QString& text, const QList<QKeySequence>& shortcuts,
                           std::function<void()> slot) {
    auto* action = new QAction(text, &mainWindow());
    action->setShortcuts(shortcuts);
    QObject::connect(action, &QAction::triggered, action, std::move(slot));
    menu(to).addAction(action);
    mainWindow().addAction(action);
    return action;
}

} // namespace tapewalk::ui
