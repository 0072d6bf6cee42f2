#pragma once

#include "ui/document/workbench.h"

#include <QWidget>

namespace tapewalk::ui {

/// A view of the workbench. It gathers a burst of changes into one refresh(), and does nothing
/// while hidden. The first refresh() has every flag set.
///
/// Painting and input can come between a change and its refresh(), so a panel works from walk(),
/// which only moves on just before refresh(). Debugger's answers are for the newest walk: ask them
/// in refresh(), or where isStale() is false.
class Panel : public QWidget {
    Q_OBJECT

public:
    /// refresh() is called only for the changes in `interests`. Graph and Plan are always among
    /// them, and are delivered at once to a panel that is visible.
    explicit Panel(Workbench& workbench, Changes interests = Change::All);

    /// Refreshes now if there is anything to catch up on, even while hidden: before an export.
    void flush();

protected:
    virtual void refresh(Changes changes) = 0;
    /// Asks for a refresh() that no change of the workbench would bring.
    void invalidate(Changes changes);

    Workbench& workbench() const { return m_workbench; }
    Document& document() const { return m_workbench.document; }
    Pipeline& pipeline() const { return m_workbench.pipeline; }
    Debugger& debugger() const { return m_workbench.debugger; }
    const Snapshot& snapshot() const { return debugger().snapshot(); }
    /// As of the last refresh(). Null while there is no graph.
    const std::shared_ptr<const Walk>& walk() const { return m_walk; }
    bool isStale() const { return m_walk != debugger().walk(); }

    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    Workbench& m_workbench;
    std::shared_ptr<const Walk> m_walk;
    Changes m_interests;
    Changes m_pending = Change::All;
    QTimer m_timer;
};

} // namespace tapewalk::ui
