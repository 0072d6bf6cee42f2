#pragma once

#include "ui/shell/features.h"

class QDockWidget;

namespace tapewalk::ui {

/// The docks of the panels, with their items in a menu. A dock that has a tab needs no title bar,
/// unless the user wants to rearrange them.
class DockSet : public QObject {
    Q_OBJECT

public:
    DockSet(QMainWindow& window, Workbench& workbench, QMenu& menu);

    /// Null for an id that is not in the list.
    QWidget* panel(const QString& id) const;
    QDockWidget* dock(const QString& id) const;
    /// Opens it, in front of the other tabs.
    void raise(const QString& id);
    void showOnly(const QStringList& ids);
    void resetLayout();

private:
    struct Entry {
        PanelRow row;
        QDockWidget* dock = nullptr;
        QWidget* panel = nullptr;
        QAction* action = nullptr;
        QWidget* noTitle = nullptr;
    };

    void add(const PanelRow& row, Workbench& workbench, QMenu& menu);
    const Entry* find(const QString& id) const;
    void tidy();

    QMainWindow& m_window;
    std::vector<Entry> m_entries;
    QAction* m_unlocked = nullptr;
    QTimer m_tidyTimer;
};

} // namespace tapewalk::ui
