#include "ui/layout/folding.h"

#include <algorithm>

namespace tapewalk::ui {
namespace {

/// How many boxes a large graph opens on, unless its top level has more.
constexpr std::size_t overviewSize = 32;
/// A group of so few nodes is no easier to read folded.
constexpr std::size_t tinyGroup = 6;

/// For each group, the boxes that it shows when it is open.
std::vector<std::size_t> boxesWhenOpen(const Outline& outline, const std::vector<bool>& folded) {
    std::vector<std::size_t> boxes(outline.groups.size());
    for (const GroupId group : outline.groupOf)
        if (group)
            ++boxes[group.index()];
    for (std::size_t group = boxes.size() - 1; group > 0; --group)
        boxes[outline.groups[group].parent.index()] += folded[group] ? 1 : boxes[group];
    return boxes;
}

/// Opens the largest groups first, while the overview has room. Groups that are alike open
/// together or not at all, so that they look alike.
void openWhileRoom(const Outline& outline, std::vector<bool>& folded) {
    const std::vector<std::size_t> boxes = boxesWhenOpen(outline, folded);
    std::map<std::pair<std::uint32_t, std::uint64_t>, std::vector<std::size_t>, std::greater<>>
        alike;
    const auto offerChildren = [&](std::size_t parent) {
        for (std::size_t child = parent + 1; child < outline.groups[parent].end;
             child = outline.groups[child].end) {
            const Group& group = outline.groups[child];
            if (folded[child] && group.kind != Scope::Kind::Operator)
                alike[{group.size, group.structure}].push_back(child);
        }
    };
    offerChildren(0);
    for (std::size_t shown = boxes[0]; !alike.empty();) {
        const std::vector<std::size_t> groups = std::move(alike.extract(alike.begin()).mapped());
        std::size_t added = 0;
        for (const std::size_t group : groups)
            added += boxes[group] - 1;
        if (shown + added > overviewSize)
            continue;
        shown += added;
        for (const std::size_t group : groups) {
            folded[group] = false;
            offerChildren(group);
        }
    }
}

std::vector<bool> automaticFolds(const Outline& outline) {
    std::vector<bool> folded;
    folded.reserve(outline.groups.size());
    for (const Group& group : outline.groups)
        folded.push_back(group.kind == Scope::Kind::Operator);
    if (boxesWhenOpen(outline, folded)[0] <= classroomSize)
        return folded;
    for (std::size_t group = 1; group < folded.size(); ++group)
        folded[group] = folded[group] || outline.groups[group].size > tinyGroup;
    openWhileRoom(outline, folded);
    return folded;
}

} // namespace

void Folding::reveal(const Outline& outline, GroupId group) {
    for (; group && group != Outline::root; group = outline[group].parent)
        set(outline[group], false);
}

std::vector<bool> Folding::apply(const Outline& outline) const {
    std::vector<bool> folded =
        m_rule == Rule::Automatic
            ? automaticFolds(outline)
            : std::vector<bool>(outline.groups.size(), m_rule == Rule::Folded);
    for (std::size_t group = 1; group < folded.size(); ++group)
        if (const auto found = m_exceptions.find(outline.groups[group].key);
            found != m_exceptions.end())
            folded[group] = found->second;
    folded[0] = false;
    return folded;
}

} // namespace tapewalk::ui
