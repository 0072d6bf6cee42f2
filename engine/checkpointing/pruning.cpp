// Each value has a linked list of its runs and reads. It is resident at each of them, and between
// two of them if the second is a read. Unlinking one therefore changes memory over one range, which
// a tree adds in logarithmic time, with the new peak at its root.

#include "engine/checkpointing/pruning.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

namespace tapewalk {
namespace {

/// Range addition, and the maximum of the whole.
class PeakTree {
public:
    explicit PeakTree(const std::vector<Index>& values)
        : m_leaves(std::bit_ceil(values.size() + 2)), m_peaks(2 * m_leaves), m_added(2 * m_leaves) {
        std::ranges::copy(values, m_peaks.begin() + static_cast<std::ptrdiff_t>(m_leaves) + 1);
        for (std::size_t node = m_leaves; node-- > 1;)
            pull(node);
    }

    Index peak() const { return m_peaks[1]; }

    void add(std::size_t begin, std::size_t end, Index amount) {
        // Climbs from the leaves just outside the range, adding to the siblings between them.
        std::size_t left = m_leaves + begin;
        std::size_t right = m_leaves + end + 1;
        while (left > 1) {
            if (left / 2 != right / 2) {
                if (left % 2 == 0)
                    addTo(left + 1, amount);
                if (right % 2 == 1)
                    addTo(right - 1, amount);
            }
            pull(left /= 2);
            pull(right /= 2);
        }
    }

private:
    void addTo(std::size_t node, Index amount) {
        m_peaks[node] += amount;
        m_added[node] += amount;
    }
    void pull(std::size_t node) {
        m_peaks[node] = m_added[node] + std::max(m_peaks[2 * node], m_peaks[2 * node + 1]);
    }

    std::size_t m_leaves;
    std::vector<Index> m_peaks;
    std::vector<Index> m_added;
};

class Pruner {
public:
    Pruner(const Workload& workload, const Runs& runs)
        : m_workload(workload), m_runs(runs), m_memory(memoryDuring(workload, runs)),
          m_deleted(runs.size()) {
        std::vector<std::uint32_t> latest(workload.forwardCount, none);
        const auto link = [&](TaskId id, std::uint32_t at, bool read) {
            if (!isReplayable(workload, id))
                return;
            const auto use = static_cast<std::uint32_t>(m_uses.size());
            const std::uint32_t previous = std::exchange(latest[id.index()], use);
            m_uses.push_back({id, at, previous, none, read});
            if (previous != none)
                m_uses[previous].next = use;
        };
        for (std::uint32_t at = 0; at < runs.size(); ++at) {
            m_firstUses.push_back(static_cast<std::uint32_t>(m_uses.size()));
            link(runs[at], at, false);
            for (const TaskId operand : reads(workload[runs[at]]))
                link(operand, at, true);
        }
        m_firstUses.push_back(static_cast<std::uint32_t>(m_uses.size()));
    }

    bool isDeleted(std::uint32_t at) const { return m_deleted[at]; }
    Index work() const { return m_work; }

    void tryDeleting(std::uint32_t replay, Index budget) {
        m_doomed.assign(1, replay);
        m_unlinked.clear();
        m_changes.clear();
        for (std::size_t next = 0; next < m_doomed.size(); ++next) { // NOLINT: it grows
            const std::uint32_t at = m_doomed[next];
            change(at, at + 1, -m_workload[m_runs[at]].workspace);
            for (std::uint32_t use = m_firstUses[at]; use < m_firstUses[at + 1]; ++use)
                unlink(use);
        }
        m_work += std::ssize(m_doomed);
        if (m_memory.peak() <= budget) {
            for (const std::uint32_t at : m_doomed)
                m_deleted[at] = true;
            return;
        }
        for (const auto [begin, end, bytes] : m_changes)
            m_memory.add(begin, end, -bytes);
        for (const std::uint32_t use : m_unlinked | std::views::reverse)
            point(m_uses[use], use, use);
    }

private:
    static constexpr std::uint32_t none = UINT32_MAX;

    struct Use {
        TaskId value;
        std::uint32_t at = 0;
        std::uint32_t previous = none;
        std::uint32_t next = none;
        bool read = false;
    };
    struct Change {
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
        Index bytes = 0;
    };

    void change(std::uint32_t begin, std::uint32_t end, Index bytes) {
        if (bytes == 0)
            return;
        m_memory.add(begin, end, bytes);
        m_changes.push_back({begin, end, bytes});
    }

    /// Sets what a use's neighbours take to come after and before them.
    void point(const Use& use, std::uint32_t after, std::uint32_t before) {
        m_uses[use.previous].next = after;
        if (use.next != none)
            m_uses[use.next].previous = before;
    }

    /// A first run is never unlinked, so there is always a use before this one.
    void unlink(std::uint32_t index) {
        const Use& use = m_uses[index];
        const Use& previous = m_uses[use.previous];
        const Index bytes = m_workload[use.value].bytes;
        const bool readNext = use.next != none && m_uses[use.next].read;
        if (!use.read && readNext) {
            change(previous.at + 1, use.at, bytes);
        } else if (!readNext) {
            change(use.read ? previous.at + 1 : use.at, use.at + 1, -bytes);
            if (use.read && !previous.read && previous.previous != none)
                m_doomed.push_back(previous.at);
        }
        point(use, use.next, use.previous);
        m_unlinked.push_back(index);
    }

    const Workload& m_workload;
    const Runs& m_runs;
    PeakTree m_memory;
    std::vector<bool> m_deleted;
    std::vector<Use> m_uses;
    /// For each run, where its uses begin.
    std::vector<std::uint32_t> m_firstUses;
    std::vector<std::uint32_t> m_doomed;
    std::vector<std::uint32_t> m_unlinked;
    std::vector<Change> m_changes;
    Index m_work = 0;
};

} // namespace

Runs pruned(const Workload& workload, const Runs& runs, Index budget, PruneOrder order) {
    std::vector<std::pair<double, std::uint32_t>> replays;
    ReplayDetector isReplay;
    for (std::uint32_t at = 0; at < runs.size(); ++at) {
        if (!isReplay(runs[at]))
            continue;
        const Task& task = workload[runs[at]];
        const Index per = order == PruneOrder::DearestFirst ? 1 : task.bytes + 1;
        replays.emplace_back(-static_cast<double>(task.flops) / static_cast<double>(per), at);
    }
    std::ranges::sort(replays);

    // A try can take a long chain of replays with it, and trying each link would be quadratic.
    const Index workLimit = 10'000 + 8 * std::ssize(runs);
    Pruner pruner(workload, runs);
    for (const auto& [key, at] : replays) {
        if (!pruner.isDeleted(at) && pruner.work() < workLimit)
            pruner.tryDeleting(at, budget);
    }
    Runs kept;
    for (std::uint32_t at = 0; at < runs.size(); ++at) {
        if (!pruner.isDeleted(at))
            kept.push_back(runs[at]);
    }
    return kept;
}

} // namespace tapewalk
