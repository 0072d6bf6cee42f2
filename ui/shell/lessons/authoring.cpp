// Writing notes and questions from the window.

#include "engine/session/questions.h"
#include "ui/panels/prompts.h"
#include "ui/shell/lessons/lessons.h"
#include "ui/shell/lessons/note_editor.h"
#include "ui/theme/notation.h"
#include "ui/theme/text.h"

#include <QCoreApplication>
#include <QMainWindow>

#include <algorithm>

namespace tapewalk::ui {
namespace {

class Author {
    Q_DECLARE_TR_FUNCTIONS(Author)
    using Note = Annotations::Note;
    using Question = Annotations::Question;

public:
    explicit Author(Frame& frame)
        : m_frame(frame), m_workbench(frame.workbench()), m_walk(m_workbench.debugger.walk()) {}

    static void install(Frame& frame) {
        frame.addCommand(Frame::Menu::Lessons, tr("&Note at This Step…"), {tr("Ctrl+Alt+N")},
                         [&frame] { Author(frame).writeNote(); });
        frame.addCommand(Frame::Menu::Lessons, tr("&Ask at This Step…"), {tr("Ctrl+Alt+A")},
                         [&frame] { Author(frame).writeQuestion(); });
    }

private:
    std::size_t step() const { return m_workbench.debugger.cursor().step; }

    bool isReady() const {
        const bool ready =
            m_workbench.pipeline.isCurrent() && m_workbench.pipeline.options().innerPasses.empty();
        if (!ready)
            Q_EMIT m_workbench.message(
                tr("The graph on screen is not the one that the source describes, so you cannot "
                   "add a note or a question now."));
        return ready;
    }

    /// Adds, rewrites or, without a text, removes the item's line.
    template <typename Item>
    void write(Item item, const QString& text) const {
        item.text = text.toStdString();
        m_workbench.document.edit([&](const std::string& old) {
            return item.text.empty() ? removeAnnotation(old, item.line)
                                     : replaceAnnotation(old, item.line, toString(item));
        });
    }

    Note noteHere() const {
        for (const Note& note : m_workbench.document.annotations().notes)
            if (stepOf(note, *m_walk) == step())
                return note;
        const Event& event = m_workbench.debugger.snapshot().event();
        if (event.kind == Event::Kind::Start || event.kind == Event::Kind::Seed)
            return {event.kind == Event::Kind::Start ? Note::Step::Start : Note::Step::Seed};
        return {event.kind == Event::Kind::Forward    ? Note::Step::Forward
                : event.kind == Event::Kind::Backward ? Note::Step::Backward
                                                      : Note::Step::Recompute,
                m_walk->names().path(event.node)};
    }

    void writeNote() {
        if (!isReady())
            return;
        const Note note = noteHere();
        // Of a node's several steps of one kind, a note belongs to the first.
        m_workbench.debugger.setCursor({stepOf(note, *m_walk).value_or(step())});
        auto* editor = new NoteEditor(tr("Note"), tr("This note is shown at step %1.").arg(step()),
                                      {{{}, qs(note.text)}}, &m_frame.mainWindow());
        showDialog(editor, [author = *this, note, editor] { author.write(note, editor->text()); });
    }

    /// What can be asked here, with the texts and lines of those that have been written.
    std::vector<Question> subjects() const {
        std::vector<Question> found =
            questionsAt(step(), *m_walk, m_workbench.debugger.selection());
        for (Question& question : found)
            for (const Question& written : m_workbench.document.annotations().questions)
                if (written.subject == question.subject && written.path == question.path)
                    question = written;
        return found;
    }

    QString describeSubject(const Question& question) const {
        const QString what =
            question.subject == Question::Subject::Stored       ? tr("Which values are stored")
            : question.subject == Question::Subject::Recomputed ? tr("Which values are recomputed")
            : question.subject == Question::Subject::Value
                ? tr("The value of %1").arg(qs(subjectOf(question, *m_walk, mathStyle()).text))
                : qs(subjectOf(question, *m_walk, mathStyle()).text);
        const std::size_t shown = answerTo(question, *m_walk)->step;
        return (shown == step() ? tr("%1, which this step shows").arg(what)
                                : tr("%1, which step %2 shows").arg(what, QString::number(shown))) +
               (question.text.empty() ? QString() : tr(" (already asked)"));
    }

    void writeQuestion() {
        if (!isReady())
            return;
        const std::vector<Question> choices = subjects();
        if (choices.empty())
            return Q_EMIT m_workbench.message(tr("This step has nothing to ask about."));
        QList<NoteEditor::Subject> named;
        for (const Question& choice : choices)
            named.append({describeSubject(choice), qs(choice.text)});
        auto* editor = new NoteEditor(
            tr("Question"),
            tr("Choose what to ask for. The student is asked just before the step that shows it."),
            named, &m_frame.mainWindow());
        showDialog(editor, [author = *this, choices, editor] {
            author.write(choices[editor->subject()], editor->text());
        });
    }

    Frame& m_frame;
    Workbench& m_workbench;
    const std::shared_ptr<const Walk> m_walk;
};

} // namespace

void installAuthoring(Frame& frame) {
    Author::install(frame);
}

} // namespace tapewalk::ui
