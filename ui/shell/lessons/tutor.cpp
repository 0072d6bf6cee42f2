#include "ui/shell/lessons/tutor.h"

#include "ui/theme/text.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace tapewalk::ui {
namespace {

using Question = Annotations::Question;

constexpr std::size_t quizLength = 6;
/// More would be a chore to choose among.
constexpr std::size_t mostChoices = 16;

/// The nodes whose value, or whose derivative, is worth asking for: in the order of the graph, and
/// of the top level if it has any.
std::vector<NodeId> quizNodes(const Walk& walk, Question::Subject subject) {
    const JointGraph& joint = walk.joint();
    std::vector<NodeId> all, outermost;
    for (const ComputeNode& node : joint.graph.nodes) {
        const std::size_t i = node.id.index();
        if (!joint.primal[i] || node.isLiteral() || node.type.size() == 0 ||
            !walk.timeline().firstStep(node.id))
            continue;
        if (subject == Question::Subject::Value
                ? node.isLeaf()
                : !joint.derivative[i] || joint.derivative[i] == joint.seed)
            continue;
        all.push_back(node.id);
        if (node.origin.scope == ScopeId(0))
            outermost.push_back(node.id);
    }
    return outermost.empty() ? all : outermost;
}

} // namespace

Tutor::Tutor(Workbench& workbench, QObject* parent) : QObject(parent), m_workbench(workbench) {
    connect(&workbench.debugger, &Debugger::changed, this, &Tutor::follow);
    connect(&workbench.document, &Document::opened, this, [this] {
        m_quiz.clear();
        m_seen.clear();
        place();
    });
}

void Tutor::follow(Changes changes) {
    // An edit of the text is followed by a walk only if it bears on one.
    if (changes & (Change::Plan | Change::Text))
        place();
    else if (changes & Change::Cursor)
        moved();
    else if (changes & Change::Values)
        Q_EMIT changed();
}

void Tutor::place() {
    m_notes.clear();
    m_questions.clear();
    const Debugger& debugger = m_workbench.debugger;
    if (debugger.walk() && !debugger.isAwaitingDocument() &&
        (inQuiz() || m_workbench.pipeline.options().innerPasses.empty())) {
        const Annotations& annotations = m_workbench.document.annotations();
        for (const Annotations::Note& note : annotations.notes)
            if (const auto step = stepOf(note, *debugger.walk()); step && !inQuiz())
                m_notes[*step] = QString(m_notes[*step] + ' ' + qs(note.text)).trimmed();
        for (const Question& question : inQuiz() ? m_quiz : annotations.questions)
            if (auto answer = answerTo(question, *debugger.walk()); answer && answer->step > 0) {
                std::ranges::sort(answer->nodes);
                m_questions.push_back({question, *answer});
            }
        std::ranges::stable_sort(m_questions, {},
                                 [](const Asked& asked) { return asked.answer.step; });
    }
    moved();
    Q_EMIT placed();
}

void Tutor::moved() {
    Debugger& debugger = m_workbench.debugger;
    for (Asked& asked : m_questions) {
        if (asked.answer.step <= debugger.cursor().step) {
            m_seen.insert(toString(asked.question));
        } else {
            asked.settled = false;
            asked.guess.reset();
        }
    }
    if (open() && isHiding(*open()))
        debugger.setPlaying(false);
    hideAnswers();
    const bool showsSet = revealed() && revealed()->isAboutSet();
    if (std::exchange(m_highlighting, showsSet) || showsSet)
        debugger.setHighlighted(showsSet ? revealed()->answer.nodes : std::vector<NodeId>());
    Q_EMIT changed();
}

void Tutor::hideAnswers() {
    Hidden hidden;
    for (const Asked& asked : m_questions) {
        if (!isHiding(asked))
            continue;
        if (asked.isAboutSet())
            hidden.states = true;
        else
            (asked.question.subject == Question::Subject::Value ? hidden.values
                                                                : hidden.derivatives)
                .insert(asked.answer.subject);
    }
    m_workbench.debugger.setHidden(std::move(hidden));
}

bool Tutor::isHiding(const Asked& asked) const {
    return !m_seen.contains(toString(asked.question));
}

const Tutor::Asked* Tutor::upcoming() const {
    const auto found = std::ranges::find_if(m_questions, [this](const Asked& asked) {
        return !asked.settled && asked.answer.step > m_workbench.debugger.cursor().step;
    });
    return found == m_questions.end() ? nullptr : &*found;
}

const Tutor::Asked* Tutor::open() const {
    const Asked* next = upcoming();
    return next && next->answer.step == m_workbench.debugger.cursor().step + 1 ? next : nullptr;
}

const Tutor::Asked* Tutor::revealed() const {
    const std::size_t step = m_workbench.debugger.cursor().step;
    const auto found =
        std::find_if(m_questions.rbegin(), m_questions.rend(), [&](const Asked& asked) {
            return asked.answer.step == step || (asked.answer.step == step + 1 && asked.settled);
        });
    return found == m_questions.rend() ? nullptr : &*found;
}

void Tutor::answer(std::optional<Guess> guess) {
    if (!open())
        return;
    Asked& asked = m_questions[open() - m_questions.data()];
    asked.settled = true;
    asked.guess = std::move(guess);
    m_seen.insert(toString(asked.question));
    if (!open())
        return m_workbench.debugger.setCursor({asked.answer.step});
    hideAnswers();
    Q_EMIT changed();
}

std::optional<double> Tutor::numberOf(const Asked& asked) const {
    if (!asked.answer.holder)
        return 0;
    const Tensor tensor = m_workbench.debugger.readHolder(asked.answer.holder, true).tensor;
    return tensor && tensor.size() > 0 ? std::optional(tensor.at(0)) : std::nullopt;
}

bool Tutor::isRight(const Asked& asked) const {
    if (!asked.guess || asked.isAboutSet())
        return asked.guess && asked.guess->nodes == asked.answer.nodes;
    const std::optional<double> truth = numberOf(asked);
    const double guess = asked.guess->number;
    if (!truth || !std::isfinite(*truth))
        return truth && (guess == *truth || (std::isnan(guess) && std::isnan(*truth)));
    // What is zero on paper is often a rounding error in the machine.
    return std::abs(guess - *truth) <= answerTolerance * std::abs(*truth) ||
           (guess == 0 && std::abs(*truth) < 1e-7);
}

void Tutor::startQuiz(unsigned seed) {
    const std::shared_ptr<const Walk> walk = m_workbench.debugger.walk();
    if (!walk)
        return;
    m_quiz.clear();
    m_seen.clear();
    std::set<std::size_t> steps;
    const auto add = [&](const Question& question) {
        if (const auto answer = answerTo(question, *walk);
            answer && answer->step > 0 && steps.insert(answer->step).second)
            m_quiz.push_back(question);
    };
    const bool reverse = walk->joint().mode == Mode::Reverse;
    if (const std::size_t choices = storableNodes(*walk).size();
        reverse && choices > 1 && choices <= mostChoices)
        add(walk->plan().recomputed.empty()
                ? Question{Question::Subject::Stored,
                           {},
                           tr("Which values does the tape hold for the backward pass?")
                               .toStdString()}
                : Question{Question::Subject::Recomputed,
                           {},
                           tr("Which values will be computed again?").toStdString()});
    std::mt19937 random(seed);
    for (const auto subject : {Question::Subject::Adjoint, Question::Subject::Value}) {
        std::vector<NodeId> nodes =
            m_workbench.pipeline.values() ? quizNodes(*walk, subject) : std::vector<NodeId>();
        std::ranges::shuffle(nodes, random);
        const QString wording = subject == Question::Subject::Value ? tr("What will %1 be?")
                                : reverse ? tr("What will the adjoint of %1 be?")
                                          : tr("What will the tangent of %1 be?");
        const std::size_t wanted =
            subject == Question::Subject::Value ? quizLength : quizLength - 2;
        for (std::size_t i = 0; i < nodes.size() && m_quiz.size() < wanted; ++i)
            add({subject, walk->names().path(nodes[i]),
                 wording.arg(qs(walk->names().label(nodes[i]))).toStdString()});
    }
    if (!inQuiz())
        return Q_EMIT m_workbench.message(tr("This graph has nothing to ask about."));
    m_workbench.debugger.setCursor({*steps.begin() - 1});
    m_seen.clear();
    place();
}

void Tutor::stopQuiz() {
    m_quiz.clear();
    place();
}

} // namespace tapewalk::ui
