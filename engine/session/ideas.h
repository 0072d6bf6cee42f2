#pragma once

// A document shows only the ideas that it has reached, so that a first lesson has no "freed", no
// bytes and no strategy.

#include "engine/language/annotations.h"

#include <set>

namespace tapewalk {

struct JointGraph;

enum class Idea : std::uint8_t {
    Modes,      ///< There is a forward mode too, and one chooses what is differentiated.
    Memory,     ///< Values take bytes, and are stored or freed.
    Strategies, ///< Values can be recomputed. It builds on Memory.
    Debugging,  ///< Breakpoints, and stepping into a rule.
};
using Ideas = std::set<Idea>;

/// A lesson, which is a document with notes or questions, has reached what its `#:` lines and its
/// graph use. Any other document also has the modes and debugging, and memory and strategies as
/// soon as it computes a tensor.
Ideas reachedIdeas(const Annotations& annotations, const JointGraph& joint);
/// What a panel is about, by the name that it has in `#: panels`.
Ideas ideasOfPanel(std::string_view panel);

/// With an idea and what it builds on, or without it and what builds on it.
Ideas withIdea(Ideas ideas, Idea idea, bool shown = true);

} // namespace tapewalk
