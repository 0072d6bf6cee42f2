#include "ui/layout/folding.h"

#include <algorithm>
#include <utility>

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

/// Opens a whole level at a time while the overview has room, so that all parts show equal detail.
void openWhileRoom(const Outline& outline, std::vector<bool>& folded) {
    const std::vector<std::size_t> boxes = boxesWhenOpen(outline, folded);
    std::size_t shown = boxes[0];
    for (std::vector<std::size_t> level{0}; !level.empty() && shown <= overviewSize;) {
        for (const std::size_t parent : std::exchange(level, {})) {
            folded[parent] = false;
            for (std::size_t child = parent + 1; child < outline.groups[parent].end;
                 child = outline.groups[child].end) {
                if (folded[child] && outline.groups[child].kind != Scope::Kind::Operator) {
                    level.push_back(child);
                    shown += boxes[child] - 1;
                }
            }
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
    for (std::size_t group = 1; group < folded.size(); ++group) {
        const auto found = m_exceptions.find(outline.groups[group].key);
        folded[group] = found != m_exceptions.end()
                            ? found->second
                            : folded[group] || outline.groups[group].depth > m_deepestOpen;
    }
    folded[0] = false;
    return folded;
}

std::optional<Folding> Folding::oneLevelTighter(const Outline& outline) const {
    const std::vector<bool> folded = apply(outline);
    int deepest = 0;
    for (std::size_t group = 1; group < folded.size();) {
        deepest = folded[group] ? deepest : std::max(deepest, outline.groups[group].depth);
        group = folded[group] ? outline.groups[group].end : group + 1;
    }
    if (deepest == 0)
        return std::nullopt;
    Folding tighter = *this;
    tighter.m_deepestOpen = deepest - 1;
    return tighter;
}

} // namespace tapewalk::ui
