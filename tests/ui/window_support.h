#pragma once

#include "tests/ui/workbench_support.h"
#include "ui/shell/main_window.h"

#include <QAbstractButton>

#include <functional>

class QDialog;

namespace tapewalk::testing {

/// The real window, shown and active, worked as a user works it.
class Window : public ui::MainWindow {
public:
    Window();

    ui::Document& document() { return workbench().document; }
    ui::Pipeline& pipeline() { return workbench().pipeline; }
    ui::Debugger& debugger() { return workbench().debugger; }
    const Walk& walk() { return *pipeline().walk(); }
    std::size_t step() { return debugger().cursor().step; }

    /// Each of these settles afterwards.
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    /// Picks from one of the top bar's lists: "mode", "subject" or "strategy".
    void choose(const QString& picker, const QString& item);
    /// The menu item, or the button within `parent`, that has this text. Aborts if there is none.
    void trigger(const QString& text);
    void click(const QString& text, QWidget* parent);
    /// Brings a panel to the front.
    QWidget* raised(const QString& id);

    /// What the user can read.
    QString arithmetic();
    QString tapeCell(const QString& node, int column);
    /// Empty while the banner is hidden.
    QString banner(const QString& name);
    /// All the labels of a panel.
    QString labels(const QString& id);
};

/// Gives the answers that wait to the dialogs that are open, without waiting for the event loop.
void answerDialogs();
/// Calls `answer` on the next modal dialog. Several answers go to dialogs in their order.
void onNextDialog(std::function<void(QDialog&)> answer);
/// Presses a standard button of the next message box, and keeps its text in `said`.
void answerNextBox(int button, QString* said = nullptr);

/// Settings and recovery copies are private to each test process, unless this variable gives a
/// process the application name of another.
constexpr auto sharedNameVariable = "TAPEWALK_TEST_NAME";

} // namespace tapewalk::testing

/// Shows the text if it lacks the words.
#define VERIFY_SAYS(text, words) QVERIFY2(QString(text).contains(words), qPrintable(QString(text)))
