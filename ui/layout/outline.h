#pragma once

#include "engine/transforms/joint_graph.h"

namespace tapewalk::ui {

using GroupId = Id<struct GroupTag>;

/// A graph of at most this many boxes is shown whole, with each leaf where it was written.
constexpr std::size_t classroomSize = 48;

/// Something that folds: a scope, or a run of identical scopes.
struct Group {
    GroupId parent;
    /// How many groups lie around it, the whole graph included.
    int depth = 0;
    /// Its descendants are the groups that follow it, up to this index.
    std::uint32_t end = 0;
    /// For a run, the first of its scopes.
    ScopeId scope;
    Scope::Kind kind = Scope::Kind::Call;
    bool checkpoint = false;
    /// For a run, how many scopes it holds. Otherwise 0.
    std::uint32_t repeats = 0;
    /// "block#2", "block ×96".
    std::string label;
    /// For a module that is one operator of a model, that operator.
    std::string content;
    /// Equal for groups of the same ops, shapes and wiring, whatever their values and seeds.
    std::uint64_t structure = 0;
    /// Made from its path, so that it survives edits elsewhere.
    std::uint64_t key = 0;
    /// How many nodes it holds, at any depth.
    std::uint32_t size = 0;
    /// The last of them.
    NodeId result;
};

/// What there is to draw, as a tree: the primal nodes, less literals, in their groups. Scopes that
/// would only put a frame around a frame or around one node are left out, and in a large graph a
/// leaf joins the scope that reads it, so that a folded block takes its weights with it.
struct Outline {
    explicit Outline(const JointGraph& joint);

    /// In preorder. The first is the whole graph.
    std::vector<Group> groups;
    /// For each node, its innermost group. None if it is not drawn.
    std::vector<GroupId> groupOf;

    static constexpr GroupId root{0};
    const Group& operator[](GroupId id) const { return groups[id.index()]; }
    GroupId operator[](NodeId id) const { return groupOf[id.index()]; }
    /// Whether `inner` is `outer` or lies within it.
    bool contains(GroupId outer, GroupId inner) const {
        return inner >= outer && inner.index() < (*this)[outer].end;
    }
};

} // namespace tapewalk::ui
