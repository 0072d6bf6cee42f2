#include "engine/checkpointing/plan_analysis.h"

#include "engine/checkpointing/runs.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk {
namespace {

std::string_view reasonFor(const Workload& workload, const Plan& plan, const PlanRequest& request,
                           TaskId id, const Fate& fate) {
    if (workload[id].result)
        return "It is a result, and stays to the end.";
    if (fate.stored && fate.recomputed)
        return "It is held at first, and later gives up its room to other values.";
    if (!fate.stored && !fate.recomputed)
        return "The backward pass does not need it, so it is freed after its last reader.";
    const StrategyRow& row = rowOf(plan.strategy);
    const std::string_view special =
        row.specialReason ? row.specialReason({workload, plan, request, id, fate.recomputed}) : "";
    return !special.empty() ? special : fate.recomputed ? row.whyRecomputed : row.whyStored;
}

} // namespace

std::vector<TaskId> liveAfter(const Workload& workload, const Plan& plan, std::size_t action) {
    std::vector<bool> resident(workload.tasks.size());
    for (std::size_t i = 0; i <= action && i < plan.schedule.size(); ++i)
        resident[plan.schedule[i].task.index()] = plan.schedule[i].kind == Action::Kind::Run;
    std::vector<TaskId> live;
    for (std::size_t i = 0; i < resident.size(); ++i) {
        if (resident[i] && !workload.tasks[i].view)
            live.emplace_back(i);
    }
    std::ranges::sort(live, {}, [&](TaskId id) { return std::pair(-workload[id].bytes, id); });
    return live;
}

std::vector<Index> memoryByTask(const Workload& workload, const Plan& plan) {
    std::vector<Index> memory(workload.tasks.size());
    std::size_t position = 0;
    for (std::size_t i = 0; i < plan.schedule.size(); ++i) {
        if (const auto [kind, id] = plan.schedule[i]; kind == Action::Kind::Run) {
            memory[position] =
                std::max(memory[position], plan.resident[i] + workload[id].workspace);
            position += id.index() == position ? 1 : 0;
        }
    }
    return memory;
}

Contents contentsOf(const JointGraph& joint, const Workload& workload, TaskId id) {
    const Task& task = workload[id];
    const auto about = [&](NodeId node, const std::string& prefix) {
        return Contents{node, prefix + joint.names.path(node)};
    };
    if (joint.primal[task.node.index()])
        return about(task.node, "");
    if (task.step < 0)
        return {{}, "temporary"};
    const Step& step = joint.steps[task.step];
    for (const Flow& flow : step.flows) {
        if (flow.sum && workload.bufferOf(flow.sum) == id) {
            return joint.mode == Mode::Reverse ? about(flow.operand, "gradient of ")
                                               : about(step.source, "tangent of ");
        }
    }
    return about(step.source, "temporary for ");
}

Fate fateOf(const Workload& workload, const Plan& plan, const PlanRequest& request, TaskId id) {
    Fate fate{std::ranges::binary_search(plan.stored, id),
              std::ranges::binary_search(plan.recomputed, id)};
    fate.reason = reasonFor(workload, plan, request, id, fate);
    return fate;
}

PlanRequest asPins(const Plan& plan) {
    PlanRequest request{.strategy = CheckpointingStrategy::Manual, .keep = plan.stored};
    std::ranges::set_difference(plan.recomputed, plan.stored, std::back_inserter(request.drop));
    return request;
}

std::string formatShare(Index part, Index whole) {
    const double share =
        100 * static_cast<double>(part) / static_cast<double>(std::max<Index>(whole, 1));
    if (share > 0 && share < 0.1)
        return "<0.1%";
    return fmt::format("{:.{}f}%", share, share > 0 && share < 99.95 ? 1 : 0);
}

} // namespace tapewalk
