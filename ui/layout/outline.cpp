#include "ui/layout/outline.h"

#include "engine/graph/op.h"

#include <algorithm>
#include <utility>

namespace tapewalk::ui {
namespace {

constexpr std::size_t shortestRun = 3;

std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U + 1;
    return hash ^ (hash >> 29);
}

std::uint64_t mixed(std::uint64_t hash, std::string_view text) {
    return mixed(hash, std::hash<std::string_view>{}(text));
}

/// A name without its number: "block" for "block#2" and for "block.2".
std::string_view stemOf(std::string_view label) {
    return label.substr(0, label.find_last_not_of("0123456789#._= ") + 1);
}

/// For each node, the scope in which it was made. None if it is not drawn.
std::vector<ScopeId> writtenScopes(const JointGraph& joint) {
    std::vector<ScopeId> homes(joint.graph.size());
    for (const ComputeNode& node : joint.graph.nodes)
        if (joint.primal[node.id.index()] && !node.isLiteral())
            homes[node.id.index()] = node.origin.scope;
    return homes;
}

ScopeId commonScope(const Graph& graph, ScopeId a, ScopeId b) {
    while (a != b)
        (a > b ? a : b) = graph[std::max(a, b)].parent;
    return a;
}

/// Moves each leaf into the innermost scope that holds all its readers. A model's data stays out:
/// the indices that the first op reads, or else its first operand.
void adoptLeaves(const Graph& graph, std::vector<ScopeId>& homes) {
    std::vector<ScopeId> readIn(graph.size());
    NodeId firstOp;
    NodeId data;
    for (const ComputeNode& node : graph.nodes) {
        const ScopeId home = homes[node.id.index()];
        if (!home)
            continue;
        for (const NodeId input : node.inputs) {
            if (!graph[input].isLeaf() || !homes[input.index()])
                continue;
            const bool indices = !isFloat(graph[input].type.dtype);
            if (!firstOp || (firstOp == node.id && indices))
                data = input;
            firstOp = firstOp ? firstOp : node.id;
            ScopeId& scope = readIn[input.index()];
            scope = scope ? commonScope(graph, scope, home) : home;
        }
    }
    for (std::size_t leaf = 0; leaf < graph.size(); ++leaf)
        if (readIn[leaf] && NodeId(leaf) != data && !graph.contains(readIn[leaf], homes[leaf]))
            homes[leaf] = readIn[leaf];
}

struct ScopeContents {
    std::uint32_t size = 0;
    std::uint64_t structure = 0;
    NodeId last;
    /// Its first and last op, counted among all drawn ops from 1. Both 0 if it has only leaves.
    std::uint32_t firstOp = 0;
    std::uint32_t lastOp = 0;

    void add(const ScopeContents& part) {
        size += part.size;
        structure = mixed(structure, part.structure);
        last = last ? std::max(last, part.last) : part.last;
        if (part.firstOp != 0 && (firstOp == 0 || part.firstOp < firstOp))
            firstOp = part.firstOp;
        lastOp = std::max(lastOp, part.lastOp);
    }
};

std::vector<ScopeContents> contentsOfScopes(const Graph& graph, const std::vector<ScopeId>& homes) {
    std::vector<ScopeContents> contents(graph.scopes.size());
    std::vector<std::uint32_t> placeInScope(graph.size());
    std::uint32_t ops = 0;
    for (const ComputeNode& node : graph.nodes) {
        const ScopeId home = homes[node.id.index()];
        if (!home)
            continue;
        std::uint64_t hash = mixed(static_cast<std::uint64_t>(node.type.dtype), node.op->name);
        for (const Index extent : node.type.shape)
            hash = mixed(hash, extent);
        for (const NodeId input : node.inputs)
            hash = mixed(hash, homes[input.index()] == home ? placeInScope[input.index()] : 0);
        const std::uint32_t op = node.isLeaf() ? 0 : ++ops;
        contents[home.index()].add({1, hash, node.id, op, op});
        placeInScope[node.id.index()] = contents[home.index()].size;
    }
    for (std::size_t scope = contents.size() - 1; scope > 0; --scope)
        if (contents[scope].size > 0)
            contents[graph.scopes[scope].parent.index()].add(contents[scope]);
    return contents;
}

/// The groups, before they are put in preorder.
class GroupTree {
public:
    GroupTree(const JointGraph& joint, const std::vector<ScopeContents>& contents)
        : m_small(contents[0].size <= classroomSize) {
        m_drafts.push_back({.group = {.scope = ScopeId(0)}, .contents = contents[0]});
        m_draftOf.resize(contents.size());
        std::vector<std::uint64_t> keys(contents.size());
        for (std::size_t index = 1; index < contents.size(); ++index) {
            if (contents[index].size == 0)
                continue;
            const ScopeId id(index);
            const std::string& label = joint.names.label(id);
            keys[index] = mixed(keys[joint.graph[id].parent.index()], label);
            place(id, joint.graph[id], label, keys[index], contents[index]);
        }
        for (std::size_t draft = 0, scopes = m_drafts.size(); draft < scopes; ++draft)
            gatherRuns(draft);
    }

    /// The groups in preorder, and for each scope the group that its nodes belong to.
    std::pair<std::vector<Group>, std::vector<GroupId>> flatten() && {
        std::vector<Group> groups;
        std::vector<GroupId> numbers(m_drafts.size());
        std::vector<std::pair<std::size_t, GroupId>> pending{{0, GroupId()}};
        while (!pending.empty()) {
            const auto [index, parent] = pending.back();
            pending.pop_back();
            Draft& draft = m_drafts[index];
            numbers[index] = GroupId(groups.size());
            Group& group = groups.emplace_back(std::move(draft.group));
            group.parent = parent;
            group.depth = parent ? groups[parent.index()].depth + 1 : 0;
            group.end = groups.size();
            group.structure = draft.contents.structure;
            group.size = draft.contents.size;
            group.result = draft.contents.last;
            for (std::size_t child = draft.children.size(); child-- > 0;)
                pending.emplace_back(draft.children[child], numbers[index]);
        }
        for (std::size_t index = groups.size() - 1; index > 0; --index) {
            Group& parent = groups[groups[index].parent.index()];
            parent.end = std::max(parent.end, groups[index].end);
        }
        std::vector<GroupId> groupOfScope;
        groupOfScope.reserve(m_draftOf.size());
        for (const std::size_t draft : m_draftOf)
            groupOfScope.push_back(numbers[draft]);
        return {std::move(groups), std::move(groupOfScope)};
    }

private:
    struct Draft {
        Group group;
        ScopeContents contents;
        std::vector<std::size_t> children;
    };

    void place(ScopeId id, const Scope& scope, const std::string& label, std::uint64_t key,
               const ScopeContents& contents) {
        using Kind = Scope::Kind;
        const std::size_t around = m_draftOf[scope.parent.index()];
        m_draftOf[id.index()] = around;
        Group& outer = m_drafts[around].group;
        const bool notable = scope.kind == Kind::Transform || scope.kind == Kind::Custom;
        const bool fillsOuter = around != 0 && m_drafts[around].contents.size == contents.size;
        if (m_small && contents.firstOp == 0 && !notable)
            return;
        if (fillsOuter && (outer.kind == Kind::Iteration || !notable)) {
            if (outer.kind == Kind::Iteration && scope.kind != Kind::Iteration) {
                outer.scope = id;
                outer.kind = scope.kind;
                outer.label = label;
            }
            if (scope.kind == Kind::Operator && outer.kind != Kind::Operator) {
                outer.kind = Kind::Operator;
                outer.content = label;
            }
            outer.checkpoint |= scope.checkpoint;
        } else if (contents.size > 1 || notable || scope.checkpoint) {
            m_draftOf[id.index()] = m_drafts.size();
            m_drafts[around].children.push_back(m_drafts.size());
            m_drafts.push_back({.group = {.scope = id,
                                          .kind = scope.kind,
                                          .checkpoint = scope.checkpoint,
                                          .label = label,
                                          .key = key},
                                .contents = contents});
        }
    }

    /// Whether `next` is the same as `previous`, with no op between them.
    static bool repeats(const Draft& previous, const Draft& next) {
        return previous.contents.structure == next.contents.structure &&
               next.group.kind != Scope::Kind::Operator &&
               stemOf(previous.group.label) == stemOf(next.group.label) &&
               (next.contents.firstOp == 0 ||
                next.contents.firstOp == previous.contents.lastOp + 1);
    }

    void gatherRuns(std::size_t parent) {
        const std::vector<std::size_t> children = std::exchange(m_drafts[parent].children, {});
        for (auto begin = children.begin(), end = begin; begin != children.end(); begin = end) {
            do
                ++end;
            while (end != children.end() && repeats(m_drafts[end[-1]], m_drafts[*end]));

            Draft run{.group = m_drafts[*begin].group, .children = {begin, end}};
            for (const std::size_t member : run.children)
                run.contents.add(m_drafts[member].contents);
            const std::string count = " ×" + std::to_string(run.children.size());
            const bool isRun = run.children.size() >= shortestRun;
            const bool fillsParent =
                parent != 0 && run.contents.size == m_drafts[parent].contents.size;
            if (!isRun || fillsParent) {
                m_drafts[parent].children.insert(m_drafts[parent].children.end(), begin, end);
                continue;
            }
            run.group.repeats = run.children.size();
            run.group.key = mixed(run.group.key, "run");
            run.group.label = std::string(stemOf(run.group.label)) + count;
            m_drafts[parent].children.push_back(m_drafts.size());
            m_drafts.push_back(std::move(run));
        }
    }

    /// Then leaves that are made together are too few to need a frame.
    const bool m_small;
    std::vector<Draft> m_drafts;
    std::vector<std::size_t> m_draftOf;
};

} // namespace

Outline::Outline(const JointGraph& joint) {
    std::vector<ScopeId> homes = writtenScopes(joint);
    if (std::ranges::count_if(homes, [](ScopeId home) { return bool(home); }) > classroomSize)
        adoptLeaves(joint.graph, homes);
    auto [flat, groupOfScope] = GroupTree(joint, contentsOfScopes(joint.graph, homes)).flatten();
    groups = std::move(flat);
    groupOf.reserve(homes.size());
    for (const ScopeId home : homes)
        groupOf.push_back(home ? groupOfScope[home.index()] : GroupId());
}

} // namespace tapewalk::ui
