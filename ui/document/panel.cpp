#include "ui/document/panel.h"

#include <QEvent>

#include <utility>

namespace tapewalk::ui {

Panel::Panel(Workbench& workbench, Changes interests)
    : m_workbench(workbench), m_interests(interests | Change::Graph | Change::Plan) {
    m_timer.setSingleShot(true);
    connect(&m_timer, &QTimer::timeout, this, &Panel::flush);
    connect(&workbench.debugger, &Debugger::changed, this, [this](Changes changes) {
        if (changes & m_interests)
            invalidate(changes);
        if (changes & Change::Plan && isVisible())
            flush();
    });
}

void Panel::flush() {
    m_timer.stop();
    if (!m_pending)
        return;
    std::shared_ptr<const Walk> previous;
    if (isStale()) {
        // Another view may have caused this flush before the news of the walk came here.
        previous = std::exchange(m_walk, debugger().walk());
        m_pending |= Change::Plan | Change::Values;
        if (!previous || previous->problem() != m_walk->problem())
            m_pending |= Change::Graph;
    }
    refresh(std::exchange(m_pending, {}));
    discard(std::move(previous));
}

void Panel::invalidate(Changes changes) {
    m_pending |= changes;
    if (isVisible())
        m_timer.start(0);
}

void Panel::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    flush();
}

void Panel::changeEvent(QEvent* event) {
    QWidget::changeEvent(event);
    const bool looks =
        event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange;
    if (looks && m_interests & Change::Theme)
        invalidate(Change::Theme);
}

} // namespace tapewalk::ui
