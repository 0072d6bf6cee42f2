// What the optimisers do between the recorded pass and the next one.

#include "engine/checking/mistakes/training.h"

#include "engine/checking/mistakes/searches.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace tapewalk::mistakes {
namespace {

using recording::Event;
using recording::ValueId;

/// The events from the recorded pass to the next.
struct Round {
    explicit Round(const recording::File& file) {
        for (const Event& event : file.events) {
            if (event.kind == Event::Kind::Step)
                steps.push_back(&event);
            else
                (pass ? next : pass) = &event;
            if (next)
                break;
        }
    }

    /// Whether the next pass is the same call again, as in a loop.
    bool repeats() const { return next && next->place == pass->place; }
    bool stepped(std::size_t optimiser) const {
        return std::ranges::count(steps, optimiser, &Event::optimiser) > 0;
    }

    const Event* pass = nullptr;
    const Event* next = nullptr;
    std::vector<const Event*> steps;
};

std::set<NodeId> nodesOf(const Examination& exam, std::span<const ValueId> values) {
    std::set<NodeId> nodes;
    for (const ValueId value : values)
        if (const NodeId node = exam.nodeOf(value))
            nodes.insert(node);
    return nodes;
}

bool holdsReached(const Examination& exam, const recording::Optimiser& optimiser) {
    return std::ranges::any_of(nodesOf(exam, optimiser.holds),
                               [&](NodeId node) { return exam.reached(node); });
}

/// The inputs that have a gradient other than zero, and satisfy a condition.
template <typename Condition>
std::vector<NodeId> learning(const Examination& exam, const Condition& condition) {
    std::vector<NodeId> nodes;
    for (const Input& input : exam.graph.inputs)
        if (exam.gradientNumbers(input.node).norm > 0 && condition(input.node))
            nodes.push_back(input.node);
    return nodes;
}

void addUnheld(const Examination& exam, const Round& round, const std::set<NodeId>& held,
               Findings& findings) {
    const std::set<NodeId> changed =
        round.next ? nodesOf(exam, round.next->changed) : std::set<NodeId>();
    const std::vector<NodeId> left = learning(exam, [&](NodeId input) {
        return input != exam.base(exam.loss) && !held.contains(input) && !changed.contains(input) &&
               exam.isSharedByExamples(input);
    });
    // An optimiser that first shows in a later pass may hold them.
    if (left.empty() || (round.next && !round.repeats()))
        return;
    // A script may optimise a picture or a latent vector, through a network that it leaves alone.
    const bool trainsWeights = held.empty() || std::ranges::any_of(held, [&](NodeId input) {
                                   return exam.isSharedByExamples(input) || !exam.feeds(input);
                               });
    findings.push_back(exam.report(
        Kind::NotOptimised, left[0], "not optimised",
        fmt::format("No optimiser holds {}, so training never changes {}, although the gradient of "
                    "{} has a norm of {}. Give every parameter to the optimiser, and make the "
                    "optimiser after the model is complete. Layers in a plain list need "
                    "nn.ModuleList, and a tensor needs nn.Parameter. To freeze a parameter on "
                    "purpose, call requires_grad_(False).",
                    exam.list(left, "or"), left.size() == 1 ? "it" : "them", exam.label(left[0]),
                    roughly(exam.gradientNumbers(left[0]).norm)),
        trainsWeights));
    findings.back().place = exam.placeOfInput(left[0]);
}

void addUnstepped(const Examination& exam, const Round& round, const std::set<NodeId>& held,
                  Findings& findings) {
    if (!round.steps.empty() || !round.next->changed.empty() || !round.next->uncleared.empty())
        return;
    const std::vector<NodeId> idle = learning(exam, [&](NodeId id) { return held.contains(id); });
    if (idle.empty())
        return;
    findings.push_back(exam.report(
        Kind::NotOptimised, idle[0], "no optimiser step",
        fmt::format("The gradients of {} are cleared before the next backward pass, but no "
                    "optimiser has taken a step with them, so nothing is learnt. Call "
                    "optimizer.step() after backward().",
                    exam.list(idle))));
    findings.back().place = round.pass->place;
}

void addStale(const Examination& exam, const Round& round, Findings& findings) {
    std::set<NodeId> updated = nodesOf(exam, round.next->changed);
    for (const Event* step : round.steps)
        updated.merge(nodesOf(exam, exam.file->optimisers[step->optimiser].holds));
    const std::set<NodeId> uncleared = nodesOf(exam, round.next->uncleared);
    const std::vector<NodeId> stale = learning(
        exam, [&](NodeId input) { return updated.contains(input) && uncleared.contains(input); });
    if (stale.empty())
        return;
    findings.push_back(exam.report(
        Kind::StaleGradient, stale[0], "stale gradient",
        fmt::format("After the update{}, the gradient of {} is not cleared. For {} it has a norm "
                    "of {}, and the next backward() adds to it, so each step uses the sum of all "
                    "the gradients so far. Call {} once for every step.",
                    round.steps.empty() ? "" : onLine(round.steps[0]->place), exam.list(stale),
                    exam.label(stale[0]), roughly(exam.gradientNumbers(stale[0]).norm),
                    round.steps.empty() ? ".grad.zero_()" : "optimizer.zero_grad()")));
    findings.back().place = round.next->place;
}

} // namespace

Training::Training(const Examination& exam) {
    if (!exam.file)
        return;
    const Round round(*exam.file);
    const auto& optimisers = exam.file->optimisers;
    const bool anyReached =
        std::ranges::any_of(optimisers, [&](const auto& each) { return holdsReached(exam, each); });
    m_alternates = round.next && !round.repeats();
    if (!optimisers.empty())
        m_expected.resize(exam.nodes.size());
    for (std::size_t i = 0; i < optimisers.size(); ++i) {
        const bool reached = holdsReached(exam, optimisers[i]);
        const bool serves = round.steps.empty() ? reached || !anyReached : round.stepped(i);
        // Where two losses share an optimiser, the other loss may train the rest.
        if (serves && !(reached && m_alternates))
            for (const NodeId node : nodesOf(exam, optimisers[i].holds))
                m_expected[node.index()] = true;
    }
}

bool Training::expectsGradient(NodeId input) const {
    return isUnknown() ? !m_alternates : m_expected[input.index()];
}

Findings findOptimiserMistakes(const Examination& exam) {
    Findings findings;
    if (!exam.file)
        return findings;
    const Round round(*exam.file);
    std::set<NodeId> held;
    for (const recording::Optimiser& optimiser : exam.file->optimisers)
        held.merge(nodesOf(exam, optimiser.holds));
    if (!exam.file->optimisers.empty())
        addUnheld(exam, round, held, findings);
    if (round.repeats()) {
        addUnstepped(exam, round, held, findings);
        addStale(exam, round, findings);
    }
    return findings;
}

} // namespace tapewalk::mistakes
