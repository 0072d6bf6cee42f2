#include "ui/panels/non_finite_banner.h"

#include "ui/theme/text.h"

#include <QPushButton>

namespace tapewalk::ui {

NonFiniteBanner::NonFiniteBanner(Workbench& workbench)
    : Banner("nonFinite"), m_workbench(workbench), m_go(addButton({}, [this] { goToOrigin(); })) {
    makeDismissible();
    connect(&workbench.debugger, &Debugger::changed, this, [this](Changes changes) {
        if (changes & Change::Values)
            search();
    });
}

void NonFiniteBanner::search() {
    const std::shared_ptr<ValueCache> values = m_workbench.debugger.snapshot().allValues();
    const bool wanted = values && values->progress() >= 1 && hasNonFiniteResult(*values);
    if (wanted && m_searched.lock() == values)
        return;
    m_searched = wanted ? values : nullptr;
    m_worker.cancel();
    m_origins.clear();
    m_visited.reset();
    m_go->setEnabled(false);
    if (!wanted)
        return say({}, {});
    m_worker.start(
        [values](const std::stop_token& stop) { return findNonFiniteOrigins(*values, stop); },
        [this](std::vector<NonFiniteOrigin> origins) {
            m_origins = std::move(origins);
            present();
        },
        [this](const Error& error) {
            say(Tone::Error, tr("A result is not finite, and its origin could not be found: %1")
                                 .arg(qs(error.what())));
        });
}

void NonFiniteBanner::present() {
    m_go->setEnabled(!m_origins.empty());
    if (m_origins.empty())
        return say({}, {});
    const NonFiniteOrigin& origin = m_origins[m_visited.value_or(0)];
    m_go->setText(m_visited && m_origins.size() > 1
                      ? tr("Next Origin (%1 of %2)")
                            .arg((*m_visited + 1) % m_origins.size() + 1)
                            .arg(m_origins.size())
                      : tr("Go to Where It Began"));
    say(Tone::Error, qs(m_visited ? origin.cause + ' ' + origin.remedy : origin.symptom));
}

void NonFiniteBanner::goToOrigin() {
    m_visited = m_visited ? (*m_visited + 1) % m_origins.size() : 0;
    const NonFiniteOrigin origin = m_origins[*m_visited];
    present();
    m_workbench.debugger.setPlaying(false);
    m_workbench.debugger.reveal(origin.cursor);
    m_workbench.debugger.select(origin.node, origin.element);
}

} // namespace tapewalk::ui
