#include "ui/export/storyboard.h"

#include "ui/document/wording.h"
#include "ui/export/picture.h"
#include "ui/theme/text.h"

#include <algorithm>

namespace tapewalk::ui {

namespace {

constexpr std::size_t mostChoices = 40;

struct StoryWords {
    Q_DECLARE_TR_FUNCTIONS(StoryWords)
};

/// Arranged for the upper part of a slide or of a web page, with text of 16 pixels.
std::shared_ptr<const Drawing> drawingForPages(ExportSource source) {
    source.arrangement.room = {928, 256};
    return source.drawing();
}

} // namespace

Storyboard::Storyboard(const ExportSource& source)
    : m_source(source), m_drawing(drawingForPages(source)),
      m_pages(source.walk->timeline().events().size()) {
    for (const Annotations::Note& note : source.annotations.notes)
        if (const std::optional<std::size_t> step = stepOf(note, *source.walk))
            m_pages[*step].notes << qs(note.text);
    for (const Annotations::Question& asked : source.annotations.questions) {
        const std::optional<Answer> answer = answerTo(asked, *source.walk);
        if (!answer || m_pages.size() < 2)
            continue;
        Question question = answer->subject ? aboutNumber(*answer) : aboutNodes(*answer);
        question.text = qs(asked.text);
        m_pages[std::max<std::size_t>(answer->step, 1)].questions.push_back(std::move(question));
        if (!answer->subject)
            m_statesShownFrom = answer->step;
    }
}

Storyboard::Question Storyboard::aboutNumber(const Answer& answer) const {
    if (!answer.holder)
        return {.solution = "0", .number = 0};
    Question question{.solution = m_source.valueText(answer.holder)};
    if (m_source.values && m_source.walk->graph()[answer.holder].type.size() > 0)
        question.number = m_source.values->fetch(answer.holder).at(0);
    return question;
}

Storyboard::Question Storyboard::aboutNodes(const Answer& answer) const {
    const NodeNames& names = m_source.walk->names();
    const auto nameOf = [&](NodeId node) {
        return qs(names.isNamed(node) ? names.path(node) : names.label(node));
    };
    QStringList listed;
    for (const NodeId node :
         std::span(answer.nodes).first(std::min(answer.nodes.size(), mostChoices)))
        listed << nameOf(node);
    if (answer.nodes.size() > mostChoices)
        listed << StoryWords::tr("and %1 more").arg(answer.nodes.size() - mostChoices);
    Question question{.solution = listed.isEmpty() ? StoryWords::tr("none") : listed.join(", ")};
    if (const std::vector<NodeId> candidates = storableNodes(*m_source.walk);
        candidates.size() <= mostChoices)
        for (const NodeId node : candidates)
            question.choices.emplace_back(nameOf(node), std::ranges::count(answer.nodes, node) > 0);
    return question;
}

Snapshot Storyboard::snapshot(std::size_t step) const {
    throwIfStopped(m_source.stop);
    return {m_source.walk, m_source.values, {step}, {.states = step < m_statesShownFrom}};
}

QString Storyboard::position(std::size_t step) const {
    return StoryWords::tr("%1 · step %2 of %3")
        .arg(Wording::kind(m_source.walk->timeline().events()[step].kind))
        .arg(step)
        .arg(m_pages.size() - 1);
}

QString workingOf(const Equation& equation) {
    return equation.numbers.empty() || equation.numbers == equation.result
               ? QString()
               : "= " + qs(equation.numbers);
}

QString asideOf(const Equation& equation) {
    return equation.element.empty()
               ? qs(equation.shapes)
               : StoryWords::tr("at %1 · %2").arg(qs(equation.element), qs(equation.shapes));
}

} // namespace tapewalk::ui
