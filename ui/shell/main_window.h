#pragma once

#include "ui/document/frame.h"

#include <QCoreApplication>
#include <QMainWindow>

#include <map>

class QStackedWidget;
class QVBoxLayout;

namespace tapewalk::ui {

class DockSet;
class FileCommands;
class Recovery;

/// Puts the canvas, the panels and the features around one workbench. It starts without a document.
/// Frame comes first among its bases, so that the workbench outlives every view of it.
class MainWindow : public Frame, public QMainWindow {
    Q_DECLARE_TR_FUNCTIONS(MainWindow)

public:
    MainWindow();

    /// As File ▸ Open does. False if the user is being asked first, or told why not.
    bool open(const QString& path);

    QMainWindow& mainWindow() override { return *this; }
    QMenu& menu(Menu menu) override { return *m_menus.at(menu); }
    QToolBar& toolBar() override { return *m_toolBar; }
    void addStrip(QWidget* strip, Strip where) override;
    QWidget* panel(const QString& id) override;
    QDockWidget* dock(const QString& id) override;
    void showOnlyPanels(const QStringList& ids) override;
    void showPage(QWidget* page) override;
    void leaveDocument(std::function<void()> proceed) override;

    QMenu* createPopupMenu() override;

protected:
    bool event(QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void makeMenus();
    void makeCentre();
    QToolBar* addBar(Qt::ToolBarArea area, const char* name);
    void makeToolBar();
    QToolBar* makeFooter();
    void finishMenus();
    void followWorkbench();
    void greetDocument();
    void updateTitle();

    std::map<Menu, QMenu*> m_menus;
    QMenu* m_panelMenu = nullptr;
    QToolBar* m_toolBar = nullptr;
    QVBoxLayout* m_centre = nullptr;
    QStackedWidget* m_pages = nullptr;
    /// The panels that are not docks.
    std::map<QString, QWidget*> m_fixtures;
    /// The user's layout, while a document's `#: panels` stands in for it.
    QByteArray m_ownLayout;
    DockSet* m_docks = nullptr;
    FileCommands* m_files = nullptr;
    Recovery* m_recovery = nullptr;
    /// Whether the user has just answered the question about unsaved work.
    bool m_mayClose = false;
    /// The context of the window's own connections, which must end before its children do.
    QObject m_following;
};

} // namespace tapewalk::ui
