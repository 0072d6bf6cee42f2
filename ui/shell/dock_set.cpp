#include "ui/shell/dock_set.h"

#include <QDockWidget>
#include <QMainWindow>
#include <QMenu>
#include <QTabBar>
#include <QVBoxLayout>

#include <algorithm>
#include <map>

namespace tapewalk::ui {

DockSet::DockSet(QMainWindow& window, Workbench& workbench, QMenu& menu)
    : QObject(&window), m_window(window) {
    window.setDockOptions(QMainWindow::AllowTabbedDocks | QMainWindow::AllowNestedDocks);
    window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    window.setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    m_tidyTimer.setSingleShot(true);
    connect(&m_tidyTimer, &QTimer::timeout, this, &DockSet::tidy);
    for (const PanelRow& row : panelRows())
        add(row, workbench, menu);
    menu.setToolTipsVisible(true);
    menu.addSeparator();
    m_unlocked = menu.addAction(tr("Rearrange Panels"), this, &DockSet::tidy);
    m_unlocked->setCheckable(true);
    m_unlocked->setToolTip(tr("Gives every panel a title bar to drag it by."));
    menu.addAction(tr("Reset Layout"), this, &DockSet::resetLayout);
    resetLayout();
}

void DockSet::add(const PanelRow& row, Workbench& workbench, QMenu& menu) {
    auto* dock = new QDockWidget(row.title, &m_window);
    dock->setObjectName(row.id + "Dock");
    QWidget* panel = row.make(workbench);
    panel->setObjectName(row.id);
    panel->setAccessibleName(row.title);
    auto* holder = new QWidget;
    auto* layout = new QVBoxLayout(holder);
    layout->setContentsMargins({});
    layout->addWidget(panel);
    holder->setMinimumSize(200, 110);
    dock->setWidget(holder);
    panel->hide();
    // Qt counts a dock behind another tab as visible, but its panel should rest.
    connect(dock, &QDockWidget::visibilityChanged, panel, &QWidget::setVisible);
    connect(dock, &QDockWidget::visibilityChanged, &m_tidyTimer, qOverload<>(&QTimer::start));
    connect(dock, &QDockWidget::dockLocationChanged, &m_tidyTimer, qOverload<>(&QTimer::start));

    QAction* action = menu.addAction(row.title, this, [this, dock, panel, id = row.id] {
        if (panel->isVisible()) {
            dock->close();
        } else {
            raise(id);
            panel->setFocus();
        }
        tidy();
    });
    action->setCheckable(true);
    action->setShortcut(row.shortcut);
    action->setToolTip(row.tip);
    m_window.addAction(action);
    auto* noTitle = new QWidget(dock);
    new QVBoxLayout(noTitle);
    noTitle->layout()->setContentsMargins({});
    noTitle->hide();
    m_entries.push_back({row, dock, panel, action, noTitle});
}

QWidget* DockSet::panel(const QString& id) const {
    const Entry* entry = find(id);
    return entry ? entry->panel : nullptr;
}

QDockWidget* DockSet::dock(const QString& id) const {
    const Entry* entry = find(id);
    return entry ? entry->dock : nullptr;
}

void DockSet::raise(const QString& id) {
    if (const Entry* entry = find(id)) {
        entry->dock->show();
        m_window.layout()->activate();
        entry->dock->raise();
        entry->panel->show();
    }
}

void DockSet::showOnly(const QStringList& ids) {
    for (const Entry& entry : m_entries)
        entry.dock->setVisible(ids.contains(entry.row.id));
    // Where they share a place, the first that is named ends up in front.
    std::for_each(ids.rbegin(), ids.rend(), [this](const QString& id) { raise(id); });
    tidy();
}

void DockSet::resetLayout() {
    std::map<Qt::DockWidgetArea, QDockWidget*> first;
    QStringList shown;
    for (const Entry& entry : m_entries) {
        entry.dock->setFloating(false);
        m_window.addDockWidget(entry.row.area, entry.dock);
        if (const auto [at, isFirst] = first.emplace(entry.row.area, entry.dock); !isFirst)
            m_window.tabifyDockWidget(at->second, entry.dock);
        if (entry.row.shownAtFirst)
            shown << entry.row.id;
    }
    showOnly(shown);
    const int digit = m_window.fontMetrics().horizontalAdvance('0');
    for (const auto& [area, dock] : first) {
        const bool side = area == Qt::LeftDockWidgetArea || area == Qt::RightDockWidgetArea;
        const int digits = area == Qt::RightDockWidgetArea ? 48 : side ? 37 : 26;
        m_window.resizeDocks({dock}, {digits * digit}, side ? Qt::Horizontal : Qt::Vertical);
    }
}

const DockSet::Entry* DockSet::find(const QString& id) const {
    const auto found =
        std::ranges::find(m_entries, id, [](const Entry& entry) { return entry.row.id; });
    return found == m_entries.end() ? nullptr : &*found;
}

void DockSet::tidy() {
    for (const Entry& entry : m_entries) {
        const bool tabbed =
            !entry.dock->isFloating() &&
            std::ranges::any_of(m_window.tabifiedDockWidgets(entry.dock),
                                [](const QWidget* other) { return !other->isHidden(); });
        QWidget* title = tabbed && !m_unlocked->isChecked() ? entry.noTitle : nullptr;
        if (entry.dock->titleBarWidget() != title)
            entry.dock->setTitleBarWidget(title);
        QDockWidget::DockWidgetFeatures features =
            QDockWidget::DockWidgetClosable | QDockWidget::DockWidgetMovable;
        entry.dock->setFeatures(features.setFlag(
            QDockWidget::DockWidgetFloatable, m_unlocked->isChecked() || entry.dock->isFloating()));
        entry.action->setChecked(!entry.dock->isHidden());
    }
    for (QTabBar* tabs : m_window.findChildren<QTabBar*>(Qt::FindDirectChildrenOnly)) {
        tabs->setElideMode(Qt::ElideNone);
        tabs->setFocusPolicy(Qt::TabFocus);
        tabs->setAccessibleName(tr("Panels"));
        for (int tab = 0; tab < tabs->count(); ++tab)
            for (const Entry& entry : m_entries)
                if (entry.row.title == tabs->tabText(tab))
                    tabs->setTabToolTip(tab, entry.row.tip);
    }
}

} // namespace tapewalk::ui
