#include "ui/shell/dock_set.h"

#include "ui/panels/source/source_panel.h"

#include <QDockWidget>
#include <QMainWindow>
#include <QMenu>
#include <QSettings>
#include <QTabBar>
#include <QVBoxLayout>

#include <algorithm>
#include <span>

namespace tapewalk::ui {

namespace {

constexpr auto rearrangedKey = "window/rearranged";

// In digits of the panels' font.
constexpr int narrowestSide = 44;
constexpr int usualSide = 52;
constexpr int wideSide = 92;
constexpr int narrowestSource = 36;

} // namespace

DockSet::DockSet(QMainWindow& window, Workbench& workbench, QMenu& menu,
                 std::function<int()> spareWidth)
    : QObject(&window), m_window(window), m_workbench(workbench),
      m_spareWidth(std::move(spareWidth)) {
    window.setDockOptions(QMainWindow::AllowTabbedDocks | QMainWindow::AllowNestedDocks);
    window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    window.setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    m_tidyTimer.setSingleShot(true);
    m_arrangeTimer.setSingleShot(true);
    connect(&m_tidyTimer, &QTimer::timeout, this, &DockSet::tidy);
    connect(&m_arrangeTimer, &QTimer::timeout, this, &DockSet::arrange);
    for (const PanelRow& row : panelRows())
        add(row, menu);
    menu.setToolTipsVisible(true);
    menu.addSeparator();
    m_unlocked = menu.addAction(tr("Rearrange Panels"), this, [this] {
        setRearranged(true);
        tidy();
    });
    m_unlocked->setCheckable(true);
    m_unlocked->setToolTip(tr("Gives every panel a title bar to drag it by. The panels then stay "
                              "where you put them, until you choose Reset Layout."));
    menu.addAction(tr("Reset Layout"), this, [this] {
        setRearranged(false);
        m_unlocked->setChecked(false);
        resetLayout();
    });
    resetLayout();
    m_rearranged = QSettings().value(rearrangedKey).toBool();
    // Queued, since it tells every view, and they have not all heard of the document yet.
    connect(&workbench.debugger, &Debugger::changed, this, [this](Changes changes) {
        if (changes & Change::Document)
            QTimer::singleShot(0, this, [this] {
                for (const Entry& entry : m_entries)
                    bringInIdeas(entry);
            });
    });
}

void DockSet::add(const PanelRow& row, QMenu& menu) {
    auto* dock = new QDockWidget(row.title, &m_window);
    dock->setObjectName(row.id + "Dock");
    QWidget* panel = row.make(m_workbench);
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
    connect(dock->toggleViewAction(), &QAction::toggled, this, &DockSet::arrangeLater);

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

void DockSet::raise(const QString& id) {
    const Entry* entry = find(id);
    if (!entry)
        return;
    m_front = entry;
    if (entry->dock->isHidden()) {
        m_userOpened = true;
        entry->dock->show();
        arrange();
        bringInIdeas(*entry);
    }
    m_window.layout()->activate();
    entry->dock->raise();
    entry->panel->show();
}

void DockSet::showOnly(const QStringList& ids) {
    for (const Entry& entry : m_entries)
        entry.dock->setVisible(ids.contains(entry.row.id));
    m_userOpened = false;
    arrange();
    std::for_each(ids.rbegin(), ids.rend(), [this](const QString& id) { raise(id); });
    tidy();
}

void DockSet::adoptAsOwn() {
    m_userOpened = true;
    arrangeLater();
}

void DockSet::resetLayout() {
    QStringList shown;
    for (const Entry& entry : m_entries) {
        m_window.removeDockWidget(entry.dock);
        if (entry.row.shownAtFirst)
            shown << entry.row.id;
    }
    gather(Qt::RightDockWidgetArea);
    showOnly(shown);
}

void DockSet::bringInIdeas(const Entry& entry) {
    if (!entry.dock->isHidden())
        for (const Idea idea : ideasOfPanel(entry.row.id.toStdString()))
            m_workbench.debugger.showIdea(idea);
}

void DockSet::setRearranged(bool rearranged) {
    m_rearranged = rearranged;
    QSettings().setValue(rearrangedKey, rearranged);
}

int DockSet::sideWidth() const {
    int width = 0;
    for (const Entry& entry : std::span(m_entries).subspan(1)) {
        const int digits = entry.row.area == Qt::BottomDockWidgetArea ? wideSide : usualSide;
        if (!entry.dock->isHidden())
            width = std::max({width, digits * entry.panel->fontMetrics().horizontalAdvance('0'),
                              m_window.width() / 4});
    }
    return width;
}

void DockSet::arrange() {
    m_arrangeTimer.stop();
    if (m_rearranged && !m_window.isFullScreen())
        return;
    const Entry& source = m_entries.front();
    const int digit = source.panel->fontMetrics().horizontalAdvance('0');
    const int spare = std::max(m_spareWidth(), narrowestSource * digit);
    const auto* text = static_cast<const SourcePanel*>(source.panel);
    const int lines = source.dock->isHidden() ? 0 : std::min(text->codeWidth(), spare);
    // Whatever is opened, the graph keeps two fifths of the width.
    const int room = m_userOpened ? std::max(spare, m_window.width() * 3 / 5) : spare;
    const int side = std::min(sideWidth(), room);
    // A document's panels leave its lines whole. The user's own choice may make them scroll.
    const int least = m_userOpened ? std::min(lines, narrowestSource * digit) + side
                                   : lines + std::min(side, narrowestSide * digit);
    const bool shared = lines > 0 && side > 0 && least > room;
    gather(shared ? Qt::LeftDockWidgetArea : Qt::RightDockWidgetArea);

    const int beside = std::min(side, m_userOpened ? room : room - lines);
    const int roomy = lines > 0 ? std::min(text->sizeHint().width(), spare) : 0;
    const int left = shared ? std::max(roomy, side) : std::min(roomy, room - beside);
    const int right = shared ? left : beside;
    QList<QDockWidget*> docks;
    QList<int> widths;
    for (const Entry& entry : m_entries) {
        if (!entry.dock->isHidden()) {
            docks << entry.dock;
            widths << (&entry == &source ? left : right);
        }
    }
    m_window.layout()->activate();
    m_window.resizeDocks(docks, widths, Qt::Horizontal);
    tidy();
}

void DockSet::gather(Qt::DockWidgetArea area) {
    const Entry& source = m_entries.front();
    const auto placeOf = [&](const Entry& entry) {
        return &entry == &source ? Qt::LeftDockWidgetArea : area;
    };
    if (std::ranges::all_of(m_entries, [&](const Entry& entry) {
            return m_window.dockWidgetArea(entry.dock) == placeOf(entry) &&
                   !entry.dock->isFloating();
        }))
        return;
    QDockWidget* first = nullptr;
    for (const Entry& entry : m_entries) {
        entry.dock->setFloating(false);
        m_window.addDockWidget(placeOf(entry), entry.dock);
        if (first)
            m_window.tabifyDockWidget(first, entry.dock);
        else if (placeOf(entry) == area)
            first = entry.dock;
    }
    m_window.layout()->activate();
    if (m_front)
        m_front->dock->raise();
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
        const bool bare = m_window.isFullScreen() || (tabbed && !m_unlocked->isChecked());
        QWidget* title = bare ? entry.noTitle : nullptr;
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
