#pragma once

#include "engine/language/story.h"
#include "ui/document/workbench.h"

#include <map>

namespace tapewalk::ui {

/// Ties a document's notes and questions, or a quiz, to the walk. A question is put at the step
/// before the one that gives it away, and its answer is hidden until the cursor first gets there.
class Tutor : public QObject {
    Q_OBJECT

public:
    Tutor(Workbench& workbench, QObject* parent);

    /// A number, or a set of nodes in order.
    struct Guess {
        double number = 0;
        std::vector<NodeId> nodes;
    };
    struct Asked {
        Annotations::Question question;
        Answer answer;
        /// Set once it is answered, or its answer is asked for.
        bool settled = false;
        std::optional<Guess> guess;

        bool isAboutSet() const {
            return question.subject >= Annotations::Question::Subject::Stored;
        }
    };

    const std::map<std::size_t, QString>& notes() const { return m_notes; }
    /// In the order of their steps.
    const std::vector<Asked>& questions() const { return m_questions; }
    /// The question to put at the cursor, and the one that has just been given away. May be null.
    const Asked* open() const;
    const Asked* revealed() const;
    bool isHiding(const Asked& asked) const;

    /// Settles the open question, and steps on to its working. Without a guess, it is just shown.
    void answer(std::optional<Guess> guess);
    /// For a revealed number. Nothing while it is being computed.
    std::optional<double> numberOf(const Asked& asked) const;
    bool isRight(const Asked& asked) const;

    /// Puts a few questions about the present graph, in the place of the document's story.
    void startQuiz(unsigned seed);
    void stopQuiz();
    bool inQuiz() const { return !m_quiz.empty(); }
    /// The first question that lies ahead of the cursor, if any.
    const Asked* upcoming() const;

Q_SIGNALS:
    void changed();
    /// The notes or the questions are others. It follows changed().
    void placed();

private:
    void follow(Changes changes);
    void place();
    void moved();
    void hideAnswers();

    Workbench& m_workbench;
    std::map<std::size_t, QString> m_notes;
    std::vector<Asked> m_questions;
    std::vector<Annotations::Question> m_quiz;
    /// The questions whose answers have been seen, as their lines.
    std::set<std::string> m_seen;
    bool m_highlighting = false;
};

} // namespace tapewalk::ui
