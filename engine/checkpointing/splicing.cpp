// When a model repeats one block, all blocks change their minds at the same price, and the
// keep-sets on either side of a budget lie far apart: often the leaner holds nothing at all. The
// bound is then that of a mixture of the two. To come near it, the early blocks follow the lean
// set, since memory is freest when they are rebuilt; and the forward pass is cut wherever a rebuilt
// stretch would no longer fit beside what is held before it.

#include "engine/checkpointing/splicing.h"

#include <algorithm>

namespace tapewalk {
namespace {

class Splicer {
public:
    Splicer(const Usage& usage, Index budget)
        : m_workload(usage.workload()), m_needed(readByBackward(m_workload)),
          m_lastReaders(lastForwardReaders(m_workload)), m_room(m_workload.forwardCount, budget),
          m_before(m_workload.forwardCount) {
        for (std::size_t i = 0; i < m_workload.forwardCount; ++i) {
            const std::span<const TaskId> readers = usage.readers(TaskId(i));
            const auto reader = std::ranges::lower_bound(readers, TaskId(m_workload.forwardCount));
            m_room[i] -= reader == readers.end() ? usage.fixedDuring(i)
                                                 : usage.fixedDuring(reader->index()) - bytesOf(i);
        }
    }

    /// Adds to `keep` what crosses each cut. False if some value does not fit even after a cut.
    bool addCheckpoints(std::vector<bool>& keep) {
        const std::vector<Index> widths = widthsBeside(keep);
        Index held = 0;
        for (std::size_t begin = 0;;) {
            std::size_t end = begin;
            for (Index bytes = held; end < keep.size(); ++end) {
                m_before[end] = bytes;
                bytes += keep[end] || m_needed[end] ? bytesOf(end) : 0;
                if (bytes > m_room[end])
                    break;
            }
            if (end == keep.size())
                return true;
            if (end == begin)
                return false;
            const std::size_t cut = narrowCutBefore(begin, end, widths);
            for (; begin < cut; ++begin) {
                keep[begin] = keep[begin] || m_lastReaders[begin].index() >= cut;
                held += keep[begin] ? bytesOf(begin) : 0;
            }
        }
    }

private:
    Index bytesOf(std::size_t i) const {
        return isReplayable(m_workload, TaskId(i)) ? m_workload.tasks[i].bytes : 0;
    }

    /// For a cut before each task, the bytes that cross it and are not kept already.
    std::vector<Index> widthsBeside(const std::vector<bool>& keep) const {
        std::vector<Index> widths(keep.size() + 1);
        for (std::size_t i = 0; i < keep.size(); ++i) {
            const Index bytes = keep[i] ? 0 : bytesOf(i);
            widths[m_lastReaders[i].index() + 1] -= bytes;
            widths[i + 1] += widths[i] + bytes;
        }
        return widths;
    }

    std::size_t narrowCutBefore(std::size_t begin, std::size_t end,
                                const std::vector<Index>& widths) const {
        const auto penalty = [&](std::size_t cut) { return widths[cut] - m_before[cut] / 8; };
        std::size_t best = end;
        for (std::size_t cut = end; cut > (begin + end) / 2; --cut)
            best = penalty(cut) < penalty(best) ? cut : best;
        return best;
    }

    const Workload& m_workload;
    std::vector<bool> m_needed;
    std::vector<TaskId> m_lastReaders;
    /// What the values up to each one may take when the backward pass first reads it.
    std::vector<Index> m_room;
    std::vector<Index> m_before;
};

} // namespace

std::optional<std::vector<TaskId>> spliceKeepSets(const Usage& usage, Index budget,
                                                  std::span<const TaskId> lean,
                                                  std::span<const TaskId> rich) {
    const std::size_t count = usage.workload().forwardCount;
    Splicer splicer(usage, budget);
    std::optional<std::vector<bool>> best;
    // The seam is at `low` or later, and one at `high` fits, if any does.
    for (std::size_t low = 0, high = count + 1; low < high;) {
        const std::size_t seam = (low + high) / 2;
        std::vector<bool> keep(count);
        for (const TaskId id : lean)
            keep[id.index()] = id.index() < seam;
        for (const TaskId id : rich)
            keep[id.index()] = keep[id.index()] || id.index() >= seam;
        if (splicer.addCheckpoints(keep)) {
            best = std::move(keep);
            high = seam;
        } else {
            low = seam + 1;
        }
    }
    if (!best)
        return std::nullopt;
    std::vector<TaskId> values;
    for (std::size_t i = 0; i < count; ++i) {
        if ((*best)[i])
            values.emplace_back(i);
    }
    return values;
}

} // namespace tapewalk
