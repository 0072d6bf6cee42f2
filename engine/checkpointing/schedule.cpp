#include "engine/checkpointing/schedule.h"

#include "engine/checkpointing/runs.h"

#include <algorithm>
#include <ranges>

namespace tapewalk {

Schedule withFrees(const Workload& workload, std::span<const TaskId> runs) {
    // Built from the end, where the first reader that is met is the last one to run.
    Schedule schedule;
    schedule.reserve(2 * runs.size());
    std::vector<bool> readLater(workload.tasks.size());
    for (std::size_t i = 0; i < readLater.size(); ++i)
        readLater[i] = workload.tasks[i].result;
    for (const TaskId id : runs | std::views::reverse) {
        if (!readLater[id.index()] && !workload[id].view)
            schedule.push_back({Action::Kind::Free, id});
        readLater[id.index()] = false;
        for (const TaskId operand : reads(workload[id]) | std::views::reverse) {
            if (!readLater[operand.index()])
                schedule.push_back({Action::Kind::Free, operand});
            readLater[operand.index()] = true;
        }
        schedule.push_back({Action::Kind::Run, id});
    }
    std::ranges::reverse(schedule);
    return schedule;
}

Schedule plainSchedule(const Workload& workload) {
    return withFrees(workload, plainRuns(workload));
}

} // namespace tapewalk
