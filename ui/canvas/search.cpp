#include "ui/canvas/search.h"

#include <algorithm>
#include <array>

namespace tapewalk::ui {

std::optional<int> matchRank(std::string_view text, std::string_view query) {
    const auto lower = [](char letter) {
        return letter >= 'A' && letter <= 'Z' ? letter + 32 : letter;
    };
    const auto found = std::ranges::search(text, query, {}, lower, lower);
    if (found.size() != query.size())
        return {};
    return text.size() == query.size() ? 0 : found.begin() == text.begin() ? 1 : 2;
}

std::vector<SearchHit> searchGraph(const Drawing& drawing, std::string_view query) {
    constexpr std::size_t mostHits = 50;
    const NodeNames& names = drawing.walk->names();
    const Outline& outline = *drawing.outline;
    const bool byPath = query.find('/') != std::string_view::npos;
    const std::string_view last = query.substr(query.rfind('/') + 1);

    // Three ranks for names, and then one for ops.
    std::array<std::vector<SearchHit>, 4> ranks;
    const auto offer = [&](std::optional<int> rank, SearchHit hit) {
        if (rank && ranks[*rank].size() < mostHits)
            ranks[*rank].push_back(hit);
    };
    for (std::size_t group = 1; group < outline.groups.size() && !query.empty(); ++group)
        offer(matchRank(outline.groups[group].label, query), {.group = GroupId(group)});
    for (const ComputeNode& node : drawing.walk->graph().nodes) {
        if (!outline[node.id])
            continue;
        const std::string& label = names.label(node.id);
        std::optional<int> rank = matchRank(label, query);
        if (!rank && byPath && ranks[1].size() < mostHits && matchRank(label, last) &&
            matchRank(names.path(node.id), query))
            rank = label.size() == last.size() ? 0 : 1;
        if (!rank && matchRank(node.op->name, query))
            rank = 3;
        offer(rank, {.node = node.id});
    }
    std::vector<SearchHit> hits;
    for (const std::vector<SearchHit>& rank : ranks)
        hits.insert(hits.end(), rank.begin(), rank.end());
    hits.resize(std::min(hits.size(), mostHits));
    return hits;
}

} // namespace tapewalk::ui
