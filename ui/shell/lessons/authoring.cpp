// Writing notes and questions from the window.

#include "engine/session/questions.h"
#include "ui/document/wording.h"
#include "ui/panels/prompts.h"
#include "ui/shell/lessons/lessons.h"
#include "ui/theme/text.h"

#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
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
            Q_EMIT m_workbench.message(tr("Notes and questions go with the text's own graph, which "
                                          "is not the one on screen."));
        return ready;
    }

    /// Adds, rewrites or, without a text, removes the item's line.
    template <typename Item>
    void write(Item item, const QString& text) const {
        item.text = text.simplified().toStdString();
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
        promptForLine(&m_frame.mainWindow(), tr("Note"),
                      tr("What should step %1 say? Leave it empty for no note.").arg(step()),
                      qs(note.text), [author = *this, note](const QString& text) {
                          return [=] { author.write(note, text); };
                      });
    }

    /// What can be asked: first what the next step gives away, then the selected node and the sets.
    std::vector<Question> subjects() const {
        std::vector<NodeId> nodes{m_workbench.debugger.selection()};
        for (std::size_t each = step(); each <= std::min(step() + 1, m_walk->timeline().lastStep());
             ++each) {
            nodes.push_back(m_walk->timeline().events()[each].node);
            for (const Flow& flow : m_walk->timeline().flowsOf(each))
                nodes.push_back(flow.operand);
        }
        std::vector<Question> found;
        const auto offer = [&](Question::Subject subject, const std::string& path) {
            const auto same = [&](const Question& other) {
                return other.subject == subject && other.path == path;
            };
            const auto& written = m_workbench.document.annotations().questions;
            const auto old = std::ranges::find_if(written, same);
            if (const auto answer = answerTo({subject, path}, *m_walk);
                answer && answer->step > 0 && std::ranges::none_of(found, same))
                found.push_back(old == written.end() ? Question{subject, path} : *old);
        };
        for (const NodeId node : nodes)
            if (node && m_walk->joint().primal[node.index()])
                for (const auto subject : {Question::Subject::Value, Question::Subject::Adjoint})
                    offer(subject, m_walk->names().path(node));
        offer(Question::Subject::Stored, {});
        offer(Question::Subject::Recomputed, {});
        std::ranges::stable_partition(found, [&](const Question& each) {
            return answerTo(each, *m_walk)->step == step() + 1;
        });
        return found;
    }

    QString describeSubject(const Question& question) const {
        const QString what[] = {
            tr("Value of %1").arg(qs(question.path)),
            tr("%1 of %2").arg(Wording::derivative(m_walk->joint().mode), qs(question.path)),
            tr("Which values are stored"), tr("Which values are recomputed")};
        return tr("%1 (asked at step %2)")
            .arg(what[static_cast<int>(question.subject)],
                 QString::number(answerTo(question, *m_walk)->step - 1));
    }

    void writeQuestion() {
        const std::vector<Question> choices = isReady() ? subjects() : std::vector<Question>();
        if (choices.empty())
            return;
        auto* dialog = new QDialog(&m_frame.mainWindow());
        dialog->setWindowTitle(tr("Question"));
        auto* subject = new QComboBox;
        auto* wording = new QLineEdit;
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
        wording->setPlaceholderText(tr("Leave it empty for no question"));
        wording->setMinimumWidth(wording->fontMetrics().averageCharWidth() * 64);
        auto* form = new QFormLayout(dialog);
        form->addRow(tr("&Hide:"), subject);
        form->addRow(tr("&Ask:"), wording);
        form->addRow(buttons);
        QObject::connect(subject, &QComboBox::currentIndexChanged, wording,
                         [wording, choices](int index) {
                             if (!wording->isModified())
                                 wording->setText(qs(choices[index].text));
                         });
        QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
        QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
        for (const Question& choice : choices)
            subject->addItem(describeSubject(choice));
        wording->setFocus();
        showDialog(dialog, [author = *this, choices, subject, wording] {
            const Question& chosen = choices[subject->currentIndex()];
            author.m_workbench.debugger.setCursor({answerTo(chosen, *author.m_walk)->step - 1});
            author.write(chosen, wording->text());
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
