#include "engine/language/story.h"

#include <algorithm>

namespace tapewalk {

namespace {

std::optional<std::size_t> firstStepOfKind(const Timeline& timeline, NodeId node,
                                           Event::Kind kind) {
    for (const std::uint32_t step : timeline.stepsOf(node))
        if (timeline.events()[step].kind == kind)
            return step;
    return std::nullopt;
}

Answer answerAboutPlan(const std::vector<TaskId>& tasks, const Walk& walk) {
    Answer answer{std::min(walk.timeline().forwardEnd() + 1, walk.timeline().lastStep())};
    for (const TaskId task : tasks)
        if (const NodeId node = walk.workload()[task].node; walk.joint().primal[node.index()])
            answer.nodes.push_back(node);
    return answer;
}

} // namespace

std::optional<std::size_t> stepOf(const Annotations::Note& note, const Walk& walk) {
    using Step = Annotations::Note::Step;
    const Timeline& timeline = walk.timeline();
    if (note.step == Step::Start || note.step == Step::End)
        return note.step == Step::Start ? 0 : timeline.lastStep();
    if (note.step == Step::Seed) {
        const auto& events = timeline.events();
        const auto seed = std::ranges::find(events, Event::Kind::Seed, &Event::kind);
        return seed == events.end() ? std::nullopt
                                    : std::optional<std::size_t>(seed - events.begin());
    }
    const NodeId node = walk.names().find(note.path);
    if (!node)
        return std::nullopt;
    if (note.step == Step::Forward)
        return timeline.firstStep(node);
    return firstStepOfKind(timeline, node,
                           note.step == Step::Backward ? Event::Kind::Backward
                                                       : Event::Kind::Recompute);
}

std::optional<Answer> answerTo(const Annotations::Question& question, const Walk& walk) {
    using Subject = Annotations::Question::Subject;
    if (question.subject == Subject::Stored)
        return answerAboutPlan(walk.plan().stored, walk);
    if (question.subject == Subject::Recomputed)
        return answerAboutPlan(walk.plan().recomputed, walk);

    const Timeline& timeline = walk.timeline();
    const NodeId node = walk.names().find(question.path);
    const std::optional<std::size_t> first = node ? timeline.firstStep(node) : std::nullopt;
    if (!first)
        return std::nullopt;
    if (question.subject == Subject::Value)
        return Answer{*first, node, node};
    const std::span<const Timeline::Write> writes = timeline.writes(node);
    return Answer{writes.empty() ? timeline.lastStep() : writes.back().step, node,
                  walk.joint().derivative[node.index()]};
}

std::vector<NodeId> storableNodes(const Walk& walk) {
    std::vector<NodeId> nodes;
    for (const Task& task : std::span(walk.workload().tasks).first(walk.workload().forwardCount))
        if (!task.view && !task.result && walk.joint().primal[task.node.index()])
            nodes.push_back(task.node);
    return nodes;
}

} // namespace tapewalk
