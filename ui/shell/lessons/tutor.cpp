#include "ui/shell/lessons/tutor.h"

namespace tapewalk::ui {

Tutor::Tutor(Workbench& workbench, QObject* parent)
    : QObject(parent), Story(workbench.debugger), m_workbench(workbench) {
    connect(&workbench.debugger, &Debugger::changed, this, &Tutor::follow);
    connect(&workbench.document, &Document::opened, this, [this] { forget(); });
}

void Tutor::startQuiz(unsigned seed) {
    const std::shared_ptr<const Walk>& walk = m_workbench.debugger.walk();
    if (!walk || m_workbench.debugger.isAwaitingDocument())
        return;
    setQuiz(makeQuiz(*walk, m_workbench.pipeline.values() != nullptr, seed));
    if (!inQuiz())
        Q_EMIT m_workbench.message(tr("This graph has nothing to ask about."));
}

void Tutor::follow(Changes changes) {
    // An edit of the text is followed by a walk only if it bears on one.
    if (changes & (Change::Plan | Change::Text)) {
        const Annotations& stated = m_workbench.document.annotations();
        if (m_workbench.debugger.isAwaitingDocument() ||
            !m_workbench.pipeline.options().innerPasses.empty())
            tell({}, {});
        else
            tell(stated.notes, stated.questions);
    } else if (changes & Change::Cursor) {
        followCursor();
    } else if (changes & Change::Values) {
        Q_EMIT changed();
    }
}

void Tutor::storyChanged(bool newlyPlaced) {
    if (open() && isHiding(*open()))
        m_workbench.debugger.setPlaying(false);
    Q_EMIT changed();
    if (newlyPlaced)
        Q_EMIT placed();
}

} // namespace tapewalk::ui
