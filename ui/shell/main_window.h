#pragma once

#include "ui/document/frame.h"

#include <QMainWindow>

#include <map>

class QStackedWidget;
class QVBoxLayout;

namespace tapewalk::ui {

class DockSet;
class FileCommands;
class Recovery;

/// Puts the canvas, the panels and the features around one workbench. It starts without a document.
class MainWindow : public QMainWindow, public Frame {
    Q_OBJECT

public:
    MainWindow();
    ~MainWindow() override;

    /// As File ▸ Open does. False if the user declined, or has been told why not.
    bool open(const QString& path);

    Workbench& workbench() override { return m_workbench; }
    QMainWindow& mainWindow() override { return *this; }
    QMenu& menu(Menu menu) override { return *m_menus.at(menu); }
    void addStrip(QWidget* strip, Strip where) override;
    QWidget* panel(const QString& id) override;
    void showOnlyPanels(const QStringList& ids) override;
    void showPage(QWidget* page) override;
    bool mayCloseDocument() override;

    QMenu* createPopupMenu() override;

protected:
    bool event(QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void makeMenus();
    void makeCentre();
    void makeBars();
    void finishMenus();
    void followWorkbench();
    void greetDocument();
    void updateTitle();

    Workbench m_workbench;
    std::map<Menu, QMenu*> m_menus;
    QMenu* m_panelMenu = nullptr;
    QVBoxLayout* m_centre = nullptr;
    QStackedWidget* m_pages = nullptr;
    /// The panels that are not docks.
    std::map<QString, QWidget*> m_fixtures;
    /// The user's layout, while a document's `#: panels` stands in for it.
    QByteArray m_ownLayout;
    DockSet* m_docks = nullptr;
    FileCommands* m_files = nullptr;
    Recovery* m_recovery = nullptr;
};

} // namespace tapewalk::ui
