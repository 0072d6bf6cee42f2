#pragma once

#include "ui/layout/outline.h"

#include <climits>
#include <map>
#include <optional>

namespace tapewalk::ui {

/// Which groups are folded: a rule for all, and the user's exceptions. It names groups by key, and
/// so carries over to an edited graph.
class Folding {
public:
    enum class Rule : std::uint8_t {
        Automatic, ///< A classroom graph is open, and a large one is a few dozen boxes.
        Open,
        Folded,
    };

    Folding() = default;
    explicit Folding(Rule rule) : m_rule(rule) {}

    void set(const Group& group, bool folded) { m_exceptions[group.key] = folded; }
    /// Opens `group` and all groups around it.
    void reveal(const Outline& outline, GroupId group);
    /// For each group, whether it is folded when the groups around it are open.
    std::vector<bool> apply(const Outline& outline) const;

    /// Whether nobody has chosen anything yet.
    bool isAutomatic() const { return *this == Folding(); }
    /// The same with its deepest open groups folded. Nothing if none is open.
    std::optional<Folding> oneLevelTighter(const Outline& outline) const;

    bool operator==(const Folding&) const = default;

private:
    Rule m_rule = Rule::Automatic;
    /// The rule leaves no group open that lies deeper than this.
    int m_deepestOpen = INT_MAX;
    std::map<std::uint64_t, bool> m_exceptions;
};

} // namespace tapewalk::ui
