#pragma once

// Where a document's notes and questions fall in a walk, and what the answers are.

#include "engine/debugger/walk.h"
#include "engine/language/annotations.h"

namespace tapewalk {

/// Nothing if its node is gone, or has no such step in this walk.
std::optional<std::size_t> stepOf(const Annotations::Note& note, const Walk& walk);

struct Answer {
    /// The step that gives the answer away, so the question is put just before it. The states of
    /// nodes give away a set of nodes from the start, and have to be hidden until then.
    std::size_t step = 0;
    /// For a number: the node that is asked about, and the node of the joint graph that holds it,
    /// which is none for a derivative that nothing reaches, and so is zero.
    NodeId subject;
    NodeId holder;
    /// For a set of nodes.
    std::vector<NodeId> nodes;
};

/// Nothing if its node is gone or never runs.
std::optional<Answer> answerTo(const Annotations::Question& question, const Walk& walk);

/// The nodes among which a question about a set chooses: the values that a plan may store or drop.
std::vector<NodeId> storableNodes(const Walk& walk);

/// A few questions about any walk, each given away by another step. Without `numbers`, which a
/// graph that cannot be run lacks, it asks only about the plan.
std::vector<Annotations::Question> makeQuiz(const Walk& walk, bool numbers, unsigned seed);

/// How far a typed number may be from the answer, as a share of it.
constexpr double answerTolerance = 0.01;
/// The value of a typed answer: a number, or a formula of the language.
std::optional<double> readAnswer(const std::string& typed);
bool isRightAnswer(double guess, double truth);

} // namespace tapewalk
