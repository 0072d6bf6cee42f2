#pragma once

#include "engine/graph/value.h"

#include <map>
#include <span>

namespace tapewalk {

/// A tensor, or nested lists, tuples and dicts of tensors. A dict's children go by sorted key.
class Tree {
public:
    enum class Kind : std::uint8_t { Leaf, List, Tuple, Dict };

    Tree(Value leaf = {}) : m_leaf(leaf) {}
    static Tree list(std::vector<Tree> children);
    static Tree tuple(std::vector<Tree> children);
    static Tree dict(const std::map<std::string, Tree>& children);

    Kind kind() const { return m_kind; }
    /// Throws unless this is a leaf.
    Value value() const;
    const std::vector<Tree>& children() const { return m_children; }
    /// A dict's keys, in step with its children.
    const std::vector<std::string>& keys() const { return m_keys; }
    const Tree& operator[](std::size_t child) const { return m_children.at(child); }
    /// Throws if a dict has no such key.
    const Tree& at(const std::string& key) const;

    std::vector<Value> leaves() const;
    /// For each leaf, `root` and the way down: "p.w.0".
    std::vector<std::string> paths(const std::string& root) const;
    /// This structure, with a subtree in the place of each leaf.
    Tree withLeaves(std::span<const Tree> subtrees) const;
    Tree withLeaves(std::span<const Value> leaves) const;
    /// Lists and tuples count as alike.
    bool sameStructure(const Tree& other) const;
    /// The structure with its shapes: "({a: [3], b: []}, [2×2])".
    std::string describe() const;

private:
    Tree graft(const Tree*& next) const;

    Kind m_kind = Kind::Leaf;
    Value m_leaf;
    std::vector<Tree> m_children;
    std::vector<std::string> m_keys;
};

} // namespace tapewalk
