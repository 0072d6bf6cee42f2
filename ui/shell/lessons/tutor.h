#pragma once

#include "engine/session/story.h"
#include "ui/document/workbench.h"

namespace tapewalk::ui {

/// The story of the window. It keeps up with the document and the debugger.
class Tutor : public QObject, public Story {
    Q_OBJECT

public:
    Tutor(Workbench& workbench, QObject* parent);

    /// Puts a few questions about the present graph, in the place of the document's story.
    void startQuiz(unsigned seed);
    void stopQuiz() { setQuiz({}); }

Q_SIGNALS:
    void changed();
    /// The notes or the questions are others. It follows changed().
    void placed();

private:
    void follow(Changes changes);
    void storyChanged(bool newlyPlaced) override;

    Workbench& m_workbench;
};

} // namespace tapewalk::ui
