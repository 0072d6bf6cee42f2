// The time that dot takes grows with the number of ranks that edges pass through, and much faster
// than linearly. So it only ever sees tiles of bounded size, with a bounded total length of wire.

#include "ui/layout/cutting.h"

#include <algorithm>
#include <climits>
#include <utility>

namespace tapewalk::ui {
namespace {

constexpr int tileRanks = 24;
constexpr std::size_t wiresAcrossCut = 6;
constexpr int longestWire = 28;

/// Stubs the wires of a much-used box, but for the first, which keeps it beside a reader.
void stubHubsAndReturns(Scene& scene) {
    const std::uint32_t mostReaders = scene.boxes.size() <= classroomSize ? 8 : 5;
    std::vector<std::uint32_t> readers(scene.boxes.size());
    for (const Wire& wire : scene.wires)
        ++readers[wire.from.index()];
    std::vector<bool> wired(scene.boxes.size());
    for (Wire& wire : scene.wires) {
        const std::size_t from = wire.from.index();
        wire.stub = wire.from > wire.to || (readers[from] > mostReaders && wired[from]);
        wired[from] = wired[from] || !wire.stub;
    }
}

/// Each box's rank, roughly as dot will choose it: after its sources, and near its readers.
std::vector<int> estimateRanks(const Scene& scene) {
    std::vector<int> ranks(scene.boxes.size());
    for (const Wire& wire : scene.wires) {
        if (wire.stub)
            continue;
        ranks[wire.to.index()] = std::max(ranks[wire.to.index()], ranks[wire.from.index()] + 1);
    }
    std::vector<int> latest(ranks.size(), INT_MAX);
    for (std::size_t box = ranks.size(); box-- > 0;) {
        if (latest[box] != INT_MAX)
            ranks[box] = latest[box];
        for (const Wire& wire : scene.wiresInto(BoxId(box)))
            if (!wire.stub)
                latest[wire.from.index()] = std::min(latest[wire.from.index()], ranks[box] - 1);
    }
    return ranks;
}

/// The gap before each box, and the one after the last.
struct Gap {
    int wires = 0;
    bool allowed = true;
    bool forced = false;
};

std::vector<Gap> surveyGaps(const VisibleGraph& visible, const Outline& outline) {
    std::vector<Gap> gaps(visible.scene.boxes.size() + 1);
    for (const Wire& wire : visible.scene.wires) {
        if (!wire.stub && wire.to.index() - wire.from.index() <= largestWhole) {
            ++gaps[wire.from.index() + 1].wires;
            --gaps[wire.to.index() + 1].wires;
        }
    }
    for (std::size_t gap = 1; gap < gaps.size(); ++gap)
        gaps[gap].wires += gaps[gap - 1].wires;
    for (std::size_t index = 0; index < outline.groups.size(); ++index) {
        const auto [begin, end] = visible.extents[index];
        if (spansTiles(visible, GroupId(index)))
            gaps[begin].forced = gaps[end].forced = true;
        else if (spansTiles(visible, outline.groups[index].parent))
            for (std::uint32_t gap = begin + 1; gap < end; ++gap)
                gaps[gap].allowed = false;
    }
    return gaps;
}

/// Where the tile that starts at `begin` ends: in the second half of the room that it has, at the
/// gap that the fewest wires cross.
std::uint32_t chooseCut(const Scene& scene, const std::vector<Gap>& gaps, std::uint32_t begin) {
    std::vector<int> depths;
    std::uint32_t limit = begin;
    for (int deepest = 0; limit - begin < tileBoxes && deepest < tileRanks;) {
        int depth = 1;
        for (const Wire& wire : scene.wiresInto(BoxId(limit)))
            if (!wire.stub && wire.from.index() >= begin)
                depth = std::max(depth, depths[wire.from.index() - begin] + 1);
        depths.push_back(depth);
        deepest = std::max(deepest, depth);
        if (gaps[++limit].forced)
            return limit;
    }
    std::uint32_t best = 0;
    for (std::uint32_t gap = limit; gap > begin && (best == 0 || 2 * gap >= begin + limit); --gap)
        if (gaps[gap].allowed && (best == 0 || gaps[gap].wires < gaps[best].wires))
            best = gap;
    if (best != 0)
        return best;
    while (!gaps[limit].allowed)
        ++limit;
    return limit;
}

void addTile(Scene& scene, std::uint32_t begin, std::uint32_t end) {
    const auto wiresBefore = [&](std::uint32_t box) -> std::uint32_t {
        return std::ranges::lower_bound(scene.wires, BoxId(box), {}, &Wire::to) -
               scene.wires.begin();
    };
    scene.tiles.push_back({.boxes = {begin, end}, .wires = {wiresBefore(begin), wiresBefore(end)}});
}

/// Stubs the wires that come from afar, and then the longest until the rest are within a budget.
void stubLongWires(Scene& scene, const std::vector<int>& ranks, const Tile& tile,
                   std::uint32_t previousBegin) {
    std::vector<std::pair<int, Wire*>> byLength;
    for (std::uint32_t index = tile.wires.begin; index < tile.wires.end; ++index) {
        Wire& wire = scene.wires[index];
        const int length = ranks[wire.to.index()] - ranks[wire.from.index()];
        wire.stub = wire.stub || wire.from.index() < previousBegin;
        if (!wire.stub)
            byLength.emplace_back(length, &wire);
    }
    std::ranges::stable_sort(byLength, {}, &std::pair<int, Wire*>::first);
    const int boxes = tile.boxes.end - tile.boxes.begin;
    int budget = scene.tiles.size() == 1 ? 3 * boxes + 100 : boxes + 30;
    std::vector<BoxId> entering;
    for (const auto& [length, wire] : byLength) {
        wire->stub = length > longestWire || length - 1 > budget;
        if (!wire->stub && wire->from.index() < tile.boxes.begin &&
            std::ranges::find(entering, wire->from) == entering.end()) {
            wire->stub = entering.size() == wiresAcrossCut;
            if (!wire->stub)
                entering.push_back(wire->from);
        }
        budget -= wire->stub ? 0 : length - 1;
    }
}

} // namespace

void cutIntoTiles(VisibleGraph& visible, const Outline& outline) {
    Scene& scene = visible.scene;
    const std::uint32_t count = scene.boxes.size();
    if (count == 0)
        return;
    stubHubsAndReturns(scene);
    const std::vector<int> ranks = estimateRanks(scene);
    if (count <= largestWhole) {
        addTile(scene, 0, count);
    } else {
        const std::vector<Gap> gaps = surveyGaps(visible, outline);
        for (std::uint32_t begin = 0; begin < count; begin = scene.tiles.back().boxes.end)
            addTile(scene, begin, chooseCut(scene, gaps, begin));
    }
    std::uint32_t previousBegin = 0;
    for (const Tile& tile : scene.tiles)
        stubLongWires(scene, ranks, tile, std::exchange(previousBegin, tile.boxes.begin));
    for (const Wire& wire : scene.wires)
        scene.boxes[wire.from.index()].stubs += wire.stub;
}

} // namespace tapewalk::ui
