#include "ui/layout/visible_graph.h"

#include <algorithm>
#include <numeric>

namespace tapewalk::ui {
namespace {

/// The boxes in the order of their first nodes, and what each reads.
struct BoxGraph {
    std::vector<Box> boxes;
    std::vector<GroupId> parents;
    std::vector<BoxId> boxOfNode;
    std::vector<std::vector<std::uint32_t>> sources;
    std::vector<bool> read;
};

BoxGraph gatherBoxes(const Graph& graph, const Outline& outline, const std::vector<bool>& folded) {
    std::vector<GroupId> hiddenBy(outline.groups.size());
    for (std::size_t group = 1; group < hiddenBy.size(); ++group) {
        const GroupId outer = hiddenBy[outline.groups[group].parent.index()];
        hiddenBy[group] = outer || !folded[group] ? outer : GroupId(group);
    }
    BoxGraph found;
    found.boxOfNode.resize(graph.size());
    std::vector<BoxId> boxOfGroup(outline.groups.size());
    for (const ComputeNode& node : graph.nodes) {
        if (!outline[node.id])
            continue;
        const GroupId fold = hiddenBy[outline[node.id].index()];
        BoxId box = fold ? boxOfGroup[fold.index()] : BoxId();
        if (!box) {
            box = BoxId(found.boxes.size());
            found.boxes.push_back({.node = fold ? outline[fold].result : node.id, .folded = fold});
            found.parents.push_back(fold ? outline[fold].parent : outline[node.id]);
            found.sources.emplace_back();
            found.read.push_back(false);
            if (fold)
                boxOfGroup[fold.index()] = box;
        }
        found.boxOfNode[node.id.index()] = box;
        for (const NodeId input : node.inputs) {
            if (const BoxId source = found.boxOfNode[input.index()]; source && source != box) {
                found.sources[box.index()].push_back(source.index());
                found.read[source.index()] = true;
            }
        }
    }
    return found;
}

/// Each box's place in a depth-first walk that starts from each of `starts` in turn, and lists a
/// box after those that it reads.
std::vector<std::uint32_t> placesAfterSources(const BoxGraph& graph,
                                              const std::vector<std::uint32_t>& starts) {
    std::vector<std::uint32_t> places(graph.boxes.size());
    std::vector<bool> seen(places.size());
    std::vector<std::pair<std::uint32_t, std::size_t>> path;
    std::uint32_t next = 0;
    const auto enter = [&](std::uint32_t box) {
        if (!seen[box])
            path.emplace_back(box, 0);
        seen[box] = true;
    };
    for (const std::uint32_t start : starts) {
        for (enter(start); !path.empty();) {
            const auto [box, visited] = path.back();
            const std::vector<std::uint32_t>& sources = graph.sources[box];
            if (visited == 2 * sources.size()) {
                places[box] = next++;
                path.pop_back();
                continue;
            }
            // Two rounds, ops and then leaves, so that a leaf lands beside its reader.
            ++path.back().second;
            const std::uint32_t source = sources[visited % sources.size()];
            if (visited >= sources.size() || !graph.sources[source].empty())
                enter(source);
        }
    }
    return places;
}

std::size_t countLongWires(const BoxGraph& graph, const std::vector<std::uint32_t>& places) {
    constexpr std::uint32_t longWire = 40;
    std::size_t count = 0;
    for (std::size_t box = 0; box < places.size(); ++box)
        for (const std::uint32_t source : graph.sources[box])
            count += places[box] - places[source] > longWire;
    return count;
}

/// The order in which the program runs, so that stepping moves steadily along the picture, unless
/// finishing one branch before the next makes far fewer long wires.
std::vector<std::uint32_t> readingPlaces(const BoxGraph& graph) {
    std::vector<std::uint32_t> starts(graph.boxes.size());
    std::iota(starts.begin(), starts.end(), 0);
    std::ranges::sort(starts, {}, [&](std::uint32_t box) {
        return std::pair(graph.sources[box].empty() && graph.read[box], graph.boxes[box].node);
    });
    std::vector<std::uint32_t> asRun = placesAfterSources(graph, starts);
    std::ranges::stable_partition(starts, [&](std::uint32_t box) { return !graph.read[box]; });
    std::vector<std::uint32_t> byBranch = placesAfterSources(graph, starts);
    return 2 * countLongWires(graph, byBranch) < countLongWires(graph, asRun) ? byBranch : asRun;
}

/// Renumbers `places` so that each open group's boxes are together, where its last one was.
std::vector<Tile::Range> keepGroupsTogether(const BoxGraph& graph, const Outline& outline,
                                            std::vector<std::uint32_t>& places) {
    const std::size_t count = places.size();
    std::vector<std::uint32_t> boxAt(count);
    std::vector<std::uint32_t> sizes(outline.groups.size());
    for (std::size_t box = 0; box < count; ++box) {
        boxAt[places[box]] = box;
        ++sizes[graph.parents[box].index()];
    }
    for (std::size_t group = sizes.size() - 1; group > 0; --group)
        sizes[outline.groups[group].parent.index()] += sizes[group];

    // From the back: a group takes its whole range from its parent when its last box is met.
    std::vector<Tile::Range> extents(sizes.size());
    std::vector<std::uint32_t> free(sizes.size());
    extents[0].end = free[0] = count;
    std::vector<GroupId> unplaced;
    for (std::size_t place = count; place-- > 0;) {
        const GroupId parent = graph.parents[boxAt[place]];
        for (GroupId group = parent; extents[group.index()].end == 0; group = outline[group].parent)
            unplaced.push_back(group);
        for (; !unplaced.empty(); unplaced.pop_back()) {
            const std::size_t group = unplaced.back().index();
            std::uint32_t& room = free[outline.groups[group].parent.index()];
            extents[group] = {room - sizes[group], room};
            free[group] = room;
            room -= sizes[group];
        }
        places[boxAt[place]] = --free[parent.index()];
    }
    return extents;
}

void connectBoxes(const Graph& graph, Scene& scene) {
    struct Operand {
        BoxId from;
        BoxId to;
        std::uint32_t slot = 0;
    };
    std::vector<Operand> operands;
    std::uint32_t slot = 0;
    for (const ComputeNode& node : graph.nodes) {
        scene.firstOperand.push_back(slot);
        const BoxId to = scene.boxOf(node.id);
        for (std::size_t position = 0; to && position < node.inputs.size(); ++position, ++slot)
            if (const BoxId from = scene.boxOf(node.inputs[position]); from && from != to)
                operands.push_back({from, to, slot});
    }
    scene.firstOperand.push_back(slot);
    scene.operandWires.resize(slot);

    std::ranges::stable_sort(operands, {}, &Operand::to);
    std::vector<WireId> latestFrom(scene.boxes.size());
    for (const Operand& operand : operands) {
        WireId& wire = latestFrom[operand.from.index()];
        const bool bundled = scene[operand.from].folded || scene[operand.to].folded;
        if (!wire || scene[wire].to != operand.to || !bundled) {
            wire = WireId(scene.wires.size());
            scene.wires.push_back({operand.from, operand.to});
        }
        scene.operandWires[operand.slot] = wire;
    }
}

} // namespace

VisibleGraph::VisibleGraph(const Graph& graph, const Outline& outline,
                           const std::vector<bool>& folded) {
    BoxGraph found = gatherBoxes(graph, outline, folded);
    std::vector<std::uint32_t> places = readingPlaces(found);
    extents = keepGroupsTogether(found, outline, places);
    scene.boxes.resize(places.size());
    parents.resize(places.size());
    leaves.resize(places.size());
    for (std::size_t box = 0; box < places.size(); ++box) {
        scene.boxes[places[box]] = found.boxes[box];
        parents[places[box]] = found.parents[box];
        leaves[places[box]] = graph[found.boxes[box].node].isLeaf();
    }
    scene.boxOfNode = std::move(found.boxOfNode);
    for (BoxId& box : scene.boxOfNode)
        box = box ? BoxId(places[box.index()]) : box;
    connectBoxes(graph, scene);
}

void VisibleGraph::dropFramesBelow(int depth, const Outline& outline) {
    scene.deepestFrame = depth;
    for (GroupId& parent : parents)
        while (outline[parent].depth > depth)
            parent = outline[parent].parent;
}

} // namespace tapewalk::ui
