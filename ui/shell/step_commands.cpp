#include "ui/shell/commands.h"

#include "ui/theme/icons.h"

#include <QActionGroup>
#include <QCoreApplication>
#include <QMainWindow>
#include <QMenu>
#include <QToolBar>

namespace tapewalk::ui {
namespace {

struct StepText {
    Q_DECLARE_TR_FUNCTIONS(StepText)
};

QAction* addPlay(Frame& frame) {
    Debugger& debugger = frame.workbench().debugger;
    QAction* play = frame.addCommand(Frame::Menu::Debug, {}, {Qt::Key_Space},
                                     [&debugger] { debugger.setPlaying(!debugger.isPlaying()); });
    const auto dress = [play](bool playing) {
        play->setText(playing ? StepText::tr("&Pause") : StepText::tr("&Play"));
        play->setIcon(icon(playing ? "pause" : "play", &Theme::accent));
        play->setToolTip(StepText::tr("Play or pause (Space)"));
    };
    QObject::connect(&debugger, &Debugger::playingChanged, play, dress);
    dress(false);

    QMenu* menu = frame.menu(Frame::Menu::Debug).addMenu(StepText::tr("Play Speed"));
    auto* group = new QActionGroup(menu);
    const std::pair<QString, int> speeds[] = {
        {StepText::tr("Slow"), 1600},
        {StepText::tr("Normal"), Debugger::normalPlayInterval},
        {StepText::tr("Fast"), 180},
        {StepText::tr("Fastest"), 16}};
    for (const auto& speed : speeds) {
        QAction* action =
            menu->addAction(speed.first, &debugger, [&debugger, interval = speed.second] {
                debugger.setPlayInterval(interval);
            });
        action->setCheckable(true);
        action->setChecked(speed.second == Debugger::normalPlayInterval);
        group->addAction(action);
    }
    return play;
}

} // namespace

void installStepping(Frame& frame, QToolBar& toolBar) {
    using enum Direction;
    Debugger& debugger = frame.workbench().debugger;
    QMenu& menu = frame.menu(Frame::Menu::Debug);
    const auto add = [&](const QString& text, const QList<QKeySequence>& keys, auto move,
                         auto... with) {
        return frame.addCommand(Frame::Menu::Debug, text, keys, [&debugger, move, with...] {
            debugger.setPlaying(false);
            (debugger.*move)(with...);
        });
    };
    QAction* step = add(StepText::tr("&Step"), {Qt::Key_Right, Qt::Key_PageDown, Qt::Key_F10},
                        &Debugger::stepOver, Forwards);
    QAction* back =
        add(StepText::tr("Step &Back"), {Qt::Key_Left, Qt::Key_PageUp, StepText::tr("Ctrl+F10")},
            &Debugger::stepOver, Backwards);
    QAction* start = add(StepText::tr("Go to Start"), {Qt::Key_Home}, &Debugger::goToStart);
    QAction* end = add(StepText::tr("Go to End"), {Qt::Key_End}, &Debugger::goToEnd);
    QAction* play = addPlay(frame);
    menu.addSeparator();
    QAction* into = add(StepText::tr("Step &Into"), {Qt::Key_F11}, &Debugger::stepInto, Forwards);
    add(StepText::tr("Step Back Into"), {StepText::tr("Ctrl+F11")}, &Debugger::stepInto, Backwards);
    QAction* out =
        add(StepText::tr("Step &Out"), {StepText::tr("Shift+F11")}, &Debugger::stepOut, Forwards);
    add(StepText::tr("Step Back Out"), {StepText::tr("Ctrl+Shift+F11")}, &Debugger::stepOut,
        Backwards);
    menu.addSeparator();

    addButton(toolBar, start, "to-start");
    addButton(toolBar, back, "step-back");
    toolBar.addAction(play);
    addButton(toolBar, step, "step");
    addButton(toolBar, end, "to-end");
    toolBar.addSeparator();
    addButton(toolBar, into, "step-into");
    addButton(toolBar, out, "step-out");
}

void addButton(QToolBar& toolBar, QAction* action, const QString& picture) {
    action->setIcon(icon(picture));
    action->setToolTip(QStringLiteral("%1 (%2)").arg(
        action->iconText(), action->shortcut().toString(QKeySequence::NativeText)));
    toolBar.addAction(action);
}

} // namespace tapewalk::ui
