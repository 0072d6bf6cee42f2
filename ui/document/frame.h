#pragma once

#include "ui/document/workbench.h"

#include <QKeySequence>

class QAction;
class QMainWindow;
class QMenu;
class QToolBar;

#include <map>

namespace tapewalk::ui {

/// The actions that are used from outside the feature that adds them.
enum class ActionId : std::uint8_t { FindNode, KeepValue, DropValue, UnpinValue };

/// The main window, as a feature sees it. A feature is a function `void installX(Frame&)`, listed
/// in ui/shell/features.cpp, that adds its actions and strips. The window owns what it is given.
class Frame {
public:
    /// Compare drops from a button of the top bar, and is also part of View.
    enum class Menu : std::uint8_t { File, Export, Edit, View, Compare, Debug, Lessons, Help };
    /// Floating over the top of the canvas; at the left of the working.
    enum class Strip : std::uint8_t { Above, Below };

    Workbench& workbench() { return m_workbench; }
    virtual QMainWindow& mainWindow() = 0;
    /// Actions that are appended come before those that close the menu, such as Quit.
    virtual QMenu& menu(Menu menu) = 0;
    virtual QToolBar& toolBar() = 0;
    /// A strip shows and hides itself.
    virtual void addStrip(QWidget* strip, Strip where) = 0;
    /// The widget of a panel, by its id. The canvas is "graph", and the working, the note and the
    /// timeline lie in "footer".
    virtual QWidget* panel(const QString& id) = 0;
    /// Shows these panels and no others, beside the canvas.
    virtual void showOnlyPanels(const QStringList& ids) = 0;
    /// Covers the canvas with `page`, such as a welcome page; null brings the canvas back, as
    /// opening a document does. The page is not deleted until the window is.
    virtual void showPage(QWidget* page) = 0;
    /// Asks about unsaved work, and calls `proceed` unless the user keeps the document open.
    virtual void leaveDocument(std::function<void()> proceed) = 0;

    /// Appends an action whose shortcut works even while the menu bar is hidden.
    QAction* addCommand(Menu to, const QString& text, const QList<QKeySequence>& shortcuts,
                        std::function<void()> slot);
    /// The same for an action that others use.
    QAction* addCommand(ActionId id, Menu to, const QString& text,
                        const QList<QKeySequence>& shortcuts, std::function<void()> slot);
    /// It may be taken before its feature has added it, so features are installed in any order.
    QAction* action(ActionId id);

protected:
    ~Frame() = default;

private:
    QAction* install(QAction* command, Menu to, const QString& text,
                     const QList<QKeySequence>& shortcuts, std::function<void()> slot);

    Workbench m_workbench;
    std::map<ActionId, QAction*> m_actions;
};

} // namespace tapewalk::ui
