#pragma once

#include "ui/document/workbench.h"

#include <QKeySequence>

class QAction;
class QMainWindow;
class QMenu;

namespace tapewalk::ui {

/// The main window, as a feature sees it. A feature is a function `void installX(Frame&)`, listed
/// in ui/shell/features.cpp, that adds its actions and strips. The window owns what it is given.
class Frame {
public:
    enum class Menu : std::uint8_t { File, Export, Edit, View, Debug, Lessons, Help };
    /// Above the canvas; between the canvas and the arithmetic line.
    enum class Strip : std::uint8_t { Above, Below };

    virtual Workbench& workbench() = 0;
    virtual QMainWindow& mainWindow() = 0;
    /// Actions that are appended come before those that close the menu, such as Quit.
    virtual QMenu& menu(Menu menu) = 0;
    /// A strip shows and hides itself.
    virtual void addStrip(QWidget* strip, Strip where) = 0;
    /// The widget of a panel, by its id. The canvas is "graph".
    virtual QWidget* panel(const QString& id) = 0;
    /// Shows these panels and no others, beside the canvas.
    virtual void showOnlyPanels(const QStringList& ids) = 0;
    /// Covers the canvas with `page`, such as a welcome page; null brings the canvas back, as
    /// opening a document does. The page is not deleted until the window is.
    virtual void showPage(QWidget* page) = 0;
    /// Asks about unsaved work. False if the user wants to keep the document open.
    virtual bool mayCloseDocument() = 0;

    /// Appends an action whose shortcut works even while the menu bar is hidden.
    QAction* addCommand(Menu to, const QString& text, const QList<QKeySequence>& shortcuts,
                        std::function<void()> slot);

protected:
    ~Frame() = default;
};

} // namespace tapewalk::ui
