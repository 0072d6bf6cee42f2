#include "engine/language/plan_request.h"

#include "engine/checkpointing/runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace tapewalk {

TaskId pinTarget(const Workload& workload, NodeId node) {
    const TaskId buffer = node ? workload.bufferOf(node) : TaskId();
    return isReplayable(workload, buffer) ? buffer : TaskId();
}

PlanRequest planRequestFor(const Annotations& annotations, const JointGraph& joint,
                           const Workload& workload) {
    PlanRequest request;
    const bool regions =
        std::ranges::any_of(workload.tasks, [](const Task& task) { return task.region >= 0; });
    if (annotations.strategy)
        request.strategy = annotations.strategy->value;
    else if (regions || !annotations.pins.empty())
        request.strategy = CheckpointingStrategy::Manual;
    if (annotations.budget)
        request.budget = annotations.budget->value;
    if (annotations.slots)
        request.slots = annotations.slots->value;

    // Of several pins on one value, the last counts.
    std::map<TaskId, bool> keeps;
    for (const Annotations::Pin& pin : annotations.pins) {
        if (const TaskId target = pinTarget(workload, joint.names.find(pin.path)))
            keeps[target] = pin.keep;
    }
    for (const auto& [target, keep] : keeps)
        (keep ? request.keep : request.drop).push_back(target);
    return request;
}

std::vector<Error> idlePins(const Annotations& annotations, const JointGraph& joint,
                            const Workload& workload) {
    std::vector<Error> problems;
    for (const Annotations::Pin& pin : annotations.pins) {
        const NodeId node = joint.names.find(pin.path);
        if (pin.keep || !node || pinTarget(workload, node))
            continue;
        problems.emplace_back(
            fmt::format("'{}' cannot be dropped: only a computed value that is no output can be",
                        pin.path),
            SourceSpan{pin.line, 1, pin.line, 3});
    }
    return problems;
}

std::vector<Annotations::Pin> pinLines(const PlanRequest& request, const JointGraph& joint,
                                       const Workload& workload) {
    std::vector<Annotations::Pin> pins;
    for (const bool keep : {true, false}) {
        for (const TaskId id : keep ? request.keep : request.drop) {
            if (const NodeId node = workload[id].node; joint.primal[node.index()])
                pins.push_back({keep, joint.names.path(node)});
        }
    }
    return pins;
}

} // namespace tapewalk
