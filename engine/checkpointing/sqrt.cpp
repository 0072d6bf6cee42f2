// Chen, Xu, Zhang and Guestrin, "Training deep nets with sublinear memory cost" (2016). The forward
// pass is cut into about √n segments that would each store the same number of bytes. What crosses
// a cut is kept, and the rest of a segment is replayed when the backward pass reaches it. Each cut
// moves to a narrow place near its even share, such as the gap between two residual blocks.

#include "engine/checkpointing/replay.h"
#include "engine/checkpointing/strategies.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tapewalk {
namespace {

/// For each forward task, its segment.
std::vector<std::int32_t> evenSegments(const Workload& workload,
                                       const std::vector<TaskId>& lastReaders) {
    const std::size_t count = workload.forwardCount;
    const std::vector<bool> needed = readByBackward(workload);
    double total = 0;
    double operations = 0;
    std::vector<Index> ending(count);
    for (std::size_t i = 0; i < count; ++i) {
        const Task& task = workload.tasks[i];
        total += needed[i] ? static_cast<double>(task.bytes) : 0;
        operations += task.view ? 0 : 1;
        ending[lastReaders[i].index()] += task.bytes;
    }
    std::vector<std::int32_t> segments(count);
    if (total == 0)
        return segments;

    struct Cut {
        double penalty = HUGE_VAL;
        std::size_t after = 0;
    };
    std::vector<Cut> cuts(static_cast<std::size_t>(std::lround(std::sqrt(operations))));
    const double share = total / static_cast<double>(cuts.size());
    double before = 0;
    Index width = 0;
    for (std::size_t i = 0; i + 1 < count; ++i) {
        before += needed[i] ? static_cast<double>(workload.tasks[i].bytes) : 0;
        width += workload.tasks[i].bytes - ending[i];
        const double nearest = std::round(before / share);
        const double penalty = static_cast<double>(width) + std::abs(before - nearest * share) / 2;
        const auto cut = static_cast<std::size_t>(nearest);
        if (cut > 0 && cut < cuts.size() && penalty < cuts[cut].penalty)
            cuts[cut] = {penalty, i};
    }
    for (const Cut& cut : cuts) {
        if (cut.penalty != HUGE_VAL)
            segments[cut.after + 1] = 1;
    }
    std::partial_sum(segments.begin(), segments.end(), segments.begin());
    return segments;
}

} // namespace

SegmentedRuns sqrtRuns(const Workload& workload) {
    const std::vector<TaskId> lastReaders = lastForwardReaders(workload);
    std::vector<std::int32_t> segments = evenSegments(workload, lastReaders);
    ReplayRule rule;
    rule.sources.assign(segments.size(), ReplayRule::stored);
    rule.groups.resize(segments.empty() ? 0 : segments.back() + 1);
    for (std::size_t i = 0; i < segments.size(); ++i) {
        if (isReplayable(workload, TaskId(i)) && segments[lastReaders[i].index()] == segments[i]) {
            rule.sources[i] = segments[i];
            rule.groups[segments[i]].emplace_back(i);
        }
    }
    return {replayOnDemand(workload, rule), std::move(segments)};
}

} // namespace tapewalk
