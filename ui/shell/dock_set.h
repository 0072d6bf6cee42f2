#pragma once

#include "ui/shell/features.h"

class QDockWidget;

namespace tapewalk::ui {

/// The docks of the panels, with their items in a menu. Source lies at the left, as wide as its
/// lines, and all other panels share one column at the right. Where the two would crowd the graph,
/// they become tabs of one column. Once the user has rearranged the panels, they stay as they are
/// put. A dock that has a tab needs no title bar, unless the user wants to drag it.
class DockSet : public QObject {
    Q_OBJECT

public:
    /// `spareWidth` gives what the panels may take while the graph keeps its share of the window.
    DockSet(QMainWindow& window, Workbench& workbench, QMenu& menu,
            std::function<int()> spareWidth);

    /// Null for an id that is not in the list.
    QWidget* panel(const QString& id) const;
    /// Opens it, in front of the other tabs.
    void raise(const QString& id);
    /// The first that is named is in front.
    void showOnly(const QStringList& ids);
    /// Takes the panels that are open as the user's own choice.
    void adoptAsOwn();
    void resetLayout();
    /// Soon: after a change to anything that the widths depend on.
    void arrangeLater() { m_arrangeTimer.start(); }

private:
    struct Entry {
        PanelRow row;
        QDockWidget* dock = nullptr;
        QWidget* panel = nullptr;
        QAction* action = nullptr;
        QWidget* noTitle = nullptr;
    };

    void add(const PanelRow& row, QMenu& menu);
    const Entry* find(const QString& id) const;
    void bringInIdeas(const Entry& entry);
    void setRearranged(bool rearranged);
    /// The width that the open panels other than Source would like. Zero if there are none.
    int sideWidth() const;
    void arrange();
    /// Puts Source at the left, and the other panels in `area` as tabs.
    void gather(Qt::DockWidgetArea area);
    void tidy();

    QMainWindow& m_window;
    Workbench& m_workbench;
    std::function<int()> m_spareWidth;
    /// Source is the first.
    std::vector<Entry> m_entries;
    /// Whether the user has opened a panel, which may then take room from the graph's share.
    bool m_userOpened = false;
    bool m_rearranged = false;
    /// The panel that was raised last.
    const Entry* m_front = nullptr;
    QAction* m_unlocked = nullptr;
    QTimer m_tidyTimer;
    QTimer m_arrangeTimer;
};

} // namespace tapewalk::ui
