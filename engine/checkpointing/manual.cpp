// Regions and pins. A value's home is the innermost region that holds it and everything that needs
// it during the backward pass. It is made by that region's replay, or stored if no region will do:
// so a region keeps its inputs, and an outer region's replay makes the inputs of the inner ones. A
// keep pin stores a value whatever its home, and a drop pin recomputes one that would be stored.

#include "engine/checkpointing/plan.h"
#include "engine/checkpointing/replay.h"

#include <algorithm>

namespace tapewalk {
namespace {

class RegionTree {
public:
    static constexpr std::int32_t root = -1;

    explicit RegionTree(const std::vector<std::int32_t>& parents) : m_parents(parents) {
        for (std::int32_t region : parents) {
            m_depths.push_back(1);
            for (; region != root; region = parents[region])
                ++m_depths.back();
        }
    }

    int depth(std::int32_t region) const { return region == root ? 0 : m_depths[region]; }

    /// The innermost region around both.
    std::int32_t around(std::int32_t a, std::int32_t b) const {
        while (a != b) {
            std::int32_t& deeper = depth(a) > depth(b) ? a : b;
            deeper = m_parents[deeper];
        }
        return a;
    }

private:
    const std::vector<std::int32_t>& m_parents;
    std::vector<int> m_depths;
};

enum class PinKind : std::uint8_t { Unpinned, Keep, Drop };

class RegionPlanner {
public:
    explicit RegionPlanner(const Workload& workload)
        : m_workload(workload), m_tree(workload.regionParents), m_homes(workload.forwardCount),
          m_replays(workload.forwardCount) {
        m_rule.sources.assign(workload.forwardCount, ReplayRule::stored);
        m_rule.groups.resize(workload.regionParents.size());
    }

    ReplayRule plan(const std::vector<PinKind>& pins) && {
        // From the end, so that all of a value's readers are settled before it is.
        for (std::size_t i = m_workload.tasks.size(); i-- > 0;) {
            if (i >= m_workload.forwardCount)
                needOperands(m_workload.tasks[i]);
            else if (isReplayable(m_workload, TaskId(i)) && pins[i] != PinKind::Keep)
                settle(TaskId(i), pins[i]);
        }
        for (Runs& group : m_rule.groups)
            std::ranges::reverse(group);
        return std::move(m_rule);
    }

private:
    void need(TaskId id, std::int32_t region) {
        if (!m_workload.isForward(id))
            return;
        std::optional<std::int32_t>& home = m_homes[id.index()];
        home = m_tree.around(home.value_or(m_workload[id].region), region);
    }

    void needOperands(const Task& task) {
        for (const TaskId operand : reads(task))
            need(operand, task.region);
    }

    void settle(TaskId id, PinKind pin) {
        std::vector<std::int32_t> replays = std::move(m_replays[id.index()]);
        if (const auto home = m_homes[id.index()]) {
            std::erase_if(replays, [&](std::int32_t region) {
                return m_tree.depth(region) >= m_tree.depth(*home);
            });
            if (*home != RegionTree::root) {
                m_rule.sources[id.index()] = *home;
                replays.push_back(*home);
            } else if (pin == PinKind::Drop) {
                m_rule.sources[id.index()] = ReplayRule::alone;
                needOperands(m_workload[id]);
            }
        }
        for (const std::int32_t region : replays)
            addToReplay(id, region);
    }

    void addToReplay(TaskId id, std::int32_t region) {
        m_rule.groups[region].push_back(id);
        for (const TaskId operand : reads(m_workload[id])) {
            std::vector<std::int32_t>& replays = m_replays[operand.index()];
            if (m_tree.around(m_workload[operand].region, region) != region)
                need(operand, region);
            else if (std::ranges::find(replays, region) == replays.end())
                replays.push_back(region);
        }
    }

    const Workload& m_workload;
    RegionTree m_tree;
    std::vector<std::optional<std::int32_t>> m_homes;
    /// For each value, the regions around it whose replays read it.
    std::vector<std::vector<std::int32_t>> m_replays;
    ReplayRule m_rule;
};

} // namespace

/// A value that is pinned both ways is kept.
Proposal proposeManual(const Workload& workload, const PlanRequest& request) {
    std::vector<PinKind> pins(workload.forwardCount);
    const auto mark = [&](std::span<const TaskId> ids, PinKind kind) {
        for (const TaskId id : ids) {
            if (workload.isForward(id))
                pins[id.index()] = kind;
        }
    };
    mark(request.drop, PinKind::Drop);
    mark(request.keep, PinKind::Keep);

    Proposal result{replayOnDemand(workload, RegionPlanner(workload).plan(pins))};
    if (!workload.regionParents.empty()) {
        for (const Task& task : std::span(workload.tasks).first(workload.forwardCount))
            result.segments.push_back(task.region);
    }
    return result;
}

std::string_view manualReason(const PlannedValue& value) {
    const std::vector<TaskId>& pins = value.recomputed ? value.request.drop : value.request.keep;
    if (std::ranges::find(pins, value.id) != pins.end())
        return value.recomputed ? "You pinned it to be dropped." : "You pinned it to be kept.";
    return !value.recomputed && value.workload[value.id].region >= 0
               ? "It leaves its checkpoint region, and is needed outside."
               : "";
}

} // namespace tapewalk
