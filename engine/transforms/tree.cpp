#include "engine/transforms/tree.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tapewalk {

Tree Tree::list(std::vector<Tree> children) {
    Tree tree;
    tree.m_kind = Kind::List;
    tree.m_children = std::move(children);
    return tree;
}

Tree Tree::tuple(std::vector<Tree> children) {
    Tree tree = list(std::move(children));
    tree.m_kind = Kind::Tuple;
    return tree;
}

Tree Tree::dict(const std::map<std::string, Tree>& children) {
    Tree tree;
    tree.m_kind = Kind::Dict;
    for (const auto& [key, child] : children) {
        tree.m_keys.push_back(key);
        tree.m_children.push_back(child);
    }
    return tree;
}

Value Tree::value() const {
    if (m_kind != Kind::Leaf)
        throw Error(fmt::format("found {}; expected one tensor", describe()));
    return m_leaf;
}

const Tree& Tree::at(const std::string& key) const {
    const auto found = std::ranges::find(m_keys, key);
    if (found == m_keys.end())
        throw Error(fmt::format("there is no key \"{}\" in {}", key, describe()));
    return m_children[found - m_keys.begin()];
}

std::vector<Value> Tree::leaves() const {
    if (m_kind == Kind::Leaf)
        return {m_leaf};
    std::vector<Value> all;
    for (const Tree& child : m_children)
        std::ranges::copy(child.leaves(), std::back_inserter(all));
    return all;
}

std::vector<std::string> Tree::paths(const std::string& root) const {
    if (m_kind == Kind::Leaf)
        return {root};
    std::vector<std::string> all;
    for (std::size_t i = 0; i < m_children.size(); ++i) {
        const std::string step = m_kind == Kind::Dict ? m_keys[i] : std::to_string(i);
        std::ranges::move(m_children[i].paths(fmt::format("{}.{}", root, step)),
                          std::back_inserter(all));
    }
    return all;
}

Tree Tree::graft(const Tree*& next) const {
    if (m_kind == Kind::Leaf)
        return *next++;
    Tree tree;
    tree.m_kind = m_kind;
    tree.m_keys = m_keys;
    for (const Tree& child : m_children)
        tree.m_children.push_back(child.graft(next));
    return tree;
}

Tree Tree::withLeaves(std::span<const Tree> subtrees) const {
    const Tree* next = subtrees.data();
    return graft(next);
}

Tree Tree::withLeaves(std::span<const Value> leaves) const {
    return withLeaves(std::vector<Tree>(leaves.begin(), leaves.end()));
}

bool Tree::sameStructure(const Tree& other) const {
    const auto sequenceAsList = [](Kind kind) { return kind == Kind::Tuple ? Kind::List : kind; };
    return sequenceAsList(m_kind) == sequenceAsList(other.m_kind) && m_keys == other.m_keys &&
           std::ranges::equal(m_children, other.m_children, &Tree::sameStructure);
}

std::string Tree::describe() const {
    if (m_kind == Kind::Leaf)
        return !m_leaf ? "None" : m_leaf.rank() == 0 ? "scalar" : toString(m_leaf.shape());
    constexpr std::size_t most = 8;
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < std::min(most, m_children.size()); ++i)
        parts.push_back((m_kind == Kind::Dict ? m_keys[i] + ": " : "") + m_children[i].describe());
    if (m_children.size() > most)
        parts.push_back(fmt::format("… {} in all", m_children.size()));
    const std::string_view brackets = m_kind == Kind::List    ? "[]"
                                      : m_kind == Kind::Tuple ? "()"
                                                              : "{}";
    return fmt::format("{}{}{}", brackets[0], fmt::join(parts, ", "), brackets[1]);
}

} // namespace tapewalk
