#include "engine/checkpointing/runs.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace tapewalk {
namespace {

/// The runs from a backward step's first task to its last.
struct StepWindow {
    std::size_t begin = 0;
    std::size_t end = 0;
};

/// The windows that hold replays which can move to the front. One that replaces a value which
/// the step has already read cannot: that would change what is resident before the window.
std::vector<StepWindow> interruptedSteps(const Workload& workload, const Runs& runs) {
    std::vector<StepWindow> windows;
    std::vector<std::size_t> lastRead(workload.tasks.size(), 0);
    for (std::size_t begin = 0; begin < runs.size();) {
        const std::int32_t step = workload[runs[begin]].step;
        std::size_t end = begin + 1;
        if (workload.isForward(runs[begin]) || step < 0) {
            begin = end;
            continue;
        }
        for (std::size_t i = end; i < runs.size(); ++i) {
            if (workload.isForward(runs[i]))
                continue;
            if (workload[runs[i]].step != step)
                break;
            end = i + 1;
        }
        bool interrupted = false;
        bool movable = true;
        for (std::size_t i = begin; i < end; ++i) {
            if (workload.isForward(runs[i])) {
                interrupted = true;
                movable = movable && lastRead[runs[i].index()] <= begin;
                continue;
            }
            for (const TaskId operand : reads(workload[runs[i]]))
                lastRead[operand.index()] = i + 1;
        }
        if (interrupted && movable)
            windows.push_back({begin, end});
        begin = end;
    }
    return windows;
}

} // namespace

Runs plainRuns(const Workload& workload) {
    Runs runs(workload.tasks.size());
    for (std::size_t i = 0; i < runs.size(); ++i)
        runs[i] = TaskId(i);
    return runs;
}

std::vector<Index> memoryDuring(const Workload& workload, std::span<const TaskId> runs) {
    std::vector<char> live(workload.tasks.size());
    Index bytes = workload.pinnedBytes;
    for (std::size_t i = 0; i < live.size(); ++i) {
        live[i] = workload.tasks[i].result;
        bytes += live[i] ? workload.tasks[i].bytes : 0;
    }
    std::vector<Index> memory(runs.size());
    const auto hold = [&](TaskId id) {
        if (!std::exchange(live[id.index()], true))
            bytes += workload[id].bytes;
    };
    for (std::size_t i = runs.size(); i-- > 0;) {
        const Task& task = workload[runs[i]];
        hold(runs[i]);
        for (const TaskId operand : reads(task))
            hold(operand);
        memory[i] = bytes + task.workspace;
        live[runs[i].index()] = false;
        bytes -= task.bytes;
    }
    return memory;
}

Index peakOf(const Workload& workload, std::span<const TaskId> runs) {
    return runs.empty() ? workload.pinnedBytes : std::ranges::max(memoryDuring(workload, runs));
}

Index replayFlops(const Workload& workload, std::span<const TaskId> runs) {
    Index flops = 0;
    ReplayDetector isReplay;
    for (const TaskId id : runs)
        flops += isReplay(id) ? workload[id].flops : 0;
    return flops;
}

std::vector<bool> readByBackward(const Workload& workload) {
    std::vector<bool> read(workload.tasks.size());
    for (const Task& task : workload.tasks | std::views::drop(workload.forwardCount)) {
        for (const TaskId operand : reads(task))
            read[operand.index()] = true;
    }
    return read;
}

std::vector<TaskId> lastForwardReaders(const Workload& workload) {
    std::vector<TaskId> last(workload.forwardCount);
    for (std::size_t i = 0; i < last.size(); ++i) {
        last[i] = TaskId(i);
        for (const TaskId operand : reads(workload.tasks[i]))
            last[operand.index()] = TaskId(i);
    }
    return last;
}

Runs withoutIdleReplays(const Workload& workload, std::span<const TaskId> runs) {
    std::vector<bool> replay(runs.size());
    ReplayDetector isReplay;
    for (std::size_t i = 0; i < runs.size(); ++i)
        replay[i] = isReplay(runs[i]);

    Runs kept;
    kept.reserve(runs.size());
    std::vector<bool> readLater(workload.tasks.size());
    for (std::size_t i = runs.size(); i-- > 0;) {
        if (replay[i] && !readLater[runs[i].index()])
            continue;
        kept.push_back(runs[i]);
        readLater[runs[i].index()] = false;
        for (const TaskId operand : reads(workload[runs[i]]))
            readLater[operand.index()] = true;
    }
    std::ranges::reverse(kept);
    return kept;
}

Runs withWholeSteps(const Workload& workload, Runs runs) {
    if (runs.size() == workload.tasks.size())
        return runs;
    const std::vector<StepWindow> windows = interruptedSteps(workload, runs);
    Runs moved = runs;
    for (const auto [begin, end] : windows) {
        const auto window = std::span(runs).subspan(begin, end - begin);
        const auto isForward = [&](TaskId id) { return workload.isForward(id); };
        std::ranges::remove_copy_if(
            window, std::ranges::copy_if(window, moved.begin() + begin, isForward).out, isForward);
    }
    // The same values enter and leave each window either way, so each is judged on its own.
    const Index peak = peakOf(workload, runs);
    const std::vector<Index> memory = memoryDuring(workload, moved);
    for (const auto [begin, end] : windows) {
        if (*std::max_element(memory.begin() + begin, memory.begin() + end) <= peak)
            std::copy(moved.begin() + begin, moved.begin() + end, runs.begin() + begin);
    }
    return runs;
}

} // namespace tapewalk
