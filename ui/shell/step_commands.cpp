#include "ui/shell/commands.h"

#include "ui/theme/icons.h"

#include <QActionGroup>
#include <QCoreApplication>
#include <QMainWindow>
#include <QMenu>
#include <QToolBar>
#include <QToolButton>

namespace tapewalk::ui {
namespace {

struct StepText {
    Q_DECLARE_TR_FUNCTIONS(StepText)
};

/// Gives an action an icon, and a tooltip with its shortcut.
QAction* withPicture(QAction* action, const QString& picture) {
    action->setIcon(icon(picture));
    action->setToolTip(QStringLiteral("%1 (%2)").arg(
        action->iconText(), action->shortcut().toString(QKeySequence::NativeText)));
    return action;
}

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

void installStepping(Frame& frame) {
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

    frame.toolBar().addActions({withPicture(start, "to-start"), withPicture(back, "step-back"),
                                play, withPicture(step, "step"), withPicture(end, "to-end")});
    frame.toolBar().addSeparator();
    addDebuggingButton(frame, into, "step-into");
    addDebuggingButton(frame, out, "step-out");
}

void addDebuggingButton(Frame& frame, QAction* action, const QString& picture) {
    auto* button = new QToolButton;
    button->setDefaultAction(withPicture(action, picture));
    button->setIconSize(frame.toolBar().iconSize());
    button->setFocusPolicy(Qt::NoFocus);
    QAction* place = frame.toolBar().addWidget(button);
    place->setVisible(false);
    const Debugger& debugger = frame.workbench().debugger;
    QObject::connect(&debugger, &Debugger::changed, place,
                     [&debugger, place] { place->setVisible(debugger.shows(Idea::Debugging)); });
}

} // namespace tapewalk::ui
