#pragma once

#include "engine/language/edits.h"
#include "engine/language/syntax/source_text.h"

namespace tapewalk::language {

/// A text that has been read, and the graph that it gives. Making one throws an Error without a
/// place, since the text that it is about may not be the user's yet.
///
/// An edit can move, delete and add calls that look alike. To know afterwards which call was which,
/// it puts marks on those that make inputs or random numbers, and the new draft takes them off.
class Draft {
public:
    Draft(std::string newText, ReadOptions options);
    /// An edit of `before`, which must outlive it, with that draft's marks(). Each call without a
    /// seed keeps the numbers that it drew there.
    Draft(const std::string& markedText, const Draft& before);

    std::vector<Replacement> marks() const;
    /// The first, if there is any.
    NodeId output() const { return outputs.empty() ? NodeId() : outputs[0].node; }
    std::vector<std::string> outputPaths() const;
    /// The edit, with each `#:` line still meaning what it meant before.
    Edit finish(NodeId selected) const;

    struct Output {
        std::string name;
        NodeId node;
    };

    std::string text;
    Graph graph;
    NodeNames names;
    std::vector<Output> outputs;

private:
    /// Where the text before the edit has a call, and how often that had been run already.
    using Occasion = std::pair<std::uint32_t, std::size_t>;

    void read(const std::string& markedText);
    /// For each node, a digest of how it is computed, which no renaming or moving of lines changes.
    std::vector<std::uint64_t> digests() const;
    std::string withPathsFollowed() const;
    std::string withOutputFollowed(const std::string& edited) const;

    const Draft* m_before = nullptr;
    ReadOptions m_options;
    /// In the order of the run.
    std::vector<std::pair<Occasion, Index>> m_draws;
    struct MadeInput {
        Occasion occasion;
        /// Only if the text has `#: input` lines.
        std::string fingerprint;
    };
    std::map<NodeId, MadeInput> m_inputs;
};

} // namespace tapewalk::language
