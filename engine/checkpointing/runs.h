#pragma once

// What strategies emit: runs without frees. Every task has its first run, in order, and forward
// tasks may run again anywhere after that. A reader takes the latest run of each operand, so any
// such list can be executed, and lists differ only in the memory and the work that they take.

#include "engine/checkpointing/workload.h"

#include <span>

namespace tapewalk {

using Runs = std::vector<TaskId>;

/// The buffers that must be resident for a task to run. A view touches none.
inline std::span<const TaskId> reads(const Task& task) {
    return task.view ? std::span<const TaskId>() : task.operands;
}

/// Whether a plan may drop a value and run it again. A result stays from its first run on.
inline bool isReplayable(const Workload& workload, TaskId id) {
    return workload.isForward(id) && !workload[id].view && !workload[id].result;
}

/// Tells first runs from replays, for one pass over a list.
class ReplayDetector {
public:
    bool operator()(TaskId run) {
        if (run.index() < m_next)
            return true;
        ++m_next;
        return false;
    }

private:
    std::size_t m_next = 0;
};

Runs plainRuns(const Workload& workload);
/// For each run, the bytes that are resident during it, with workspace and pinned bytes.
std::vector<Index> memoryDuring(const Workload& workload, std::span<const TaskId> runs);
Index peakOf(const Workload& workload, std::span<const TaskId> runs);
Index replayFlops(const Workload& workload, std::span<const TaskId> runs);
/// For each task, whether a backward task reads it.
std::vector<bool> readByBackward(const Workload& workload);
/// For each forward task, the last forward task that reads it, or itself.
std::vector<TaskId> lastForwardReaders(const Workload& workload);

/// Leaves out the replays whose values nothing reads.
Runs withoutIdleReplays(const Workload& workload, std::span<const TaskId> runs);
/// Moves replays from within a backward step to before it, where that leaves the peak as it is.
Runs withWholeSteps(const Workload& workload, Runs runs);

} // namespace tapewalk
