#pragma once

#include "ui/canvas/drawing.h"

namespace tapewalk::ui {

/// A node, or else a group.
struct SearchHit {
    NodeId node;
    GroupId group;
};

/// How well `text` answers `query`, whatever their case: 0 if they are equal, 1 if it starts with
/// it, 2 if it holds it.
std::optional<int> matchRank(std::string_view text, std::string_view query);

/// The best few whose name or op matches, folded or not, in the graph's order among equals. What
/// comes before a slash must be found in the node's path.
std::vector<SearchHit> searchGraph(const Drawing& drawing, std::string_view query);

} // namespace tapewalk::ui
