#include "engine/checkpointing/plan_analysis.h"

#include "engine/checkpointing/runs.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk {
namespace {

bool isAmong(TaskId id, const std::vector<TaskId>& ids) {
    return std::ranges::find(ids, id) != ids.end();
}

std::string_view whyRecomputed(CheckpointingStrategy strategy, bool dropPin) {
    switch (strategy) {
    case CheckpointingStrategy::Balanced:
        return "Its op is memory-bound, so running it again costs little.";
    case CheckpointingStrategy::Manual:
        return dropPin ? "You pinned it to be dropped."
                       : "It lies inside a checkpoint region, which keeps only its inputs.";
    case CheckpointingStrategy::Sqrt:
        return "It lies inside a segment, and only what crosses a cut is kept.";
    case CheckpointingStrategy::Revolve:
        return "No slot held it, so it is rebuilt from the nearest snapshot.";
    case CheckpointingStrategy::Dtr:
        return "When memory was full, it was the cheapest for its size and staleness, or a missing "
               "value had to be rebuilt through it.";
    default:
        return "In the best plan that was found, its bytes are worth more than its FLOPs.";
    }
}

std::string_view whyStored(CheckpointingStrategy strategy, const Task& task, bool keepPin,
                           bool inLastStage) {
    switch (strategy) {
    case CheckpointingStrategy::None:
        return "A backward step reads it, and nothing is ever recomputed.";
    case CheckpointingStrategy::Balanced:
        return "Its op is compute-bound, or has a tensor operand that needs no gradient.";
    case CheckpointingStrategy::Manual:
        if (keepPin)
            return "You pinned it to be kept.";
        return task.region >= 0 ? "It leaves its checkpoint region, and is needed outside."
                                : "It is needed later, and no region or pin drops it.";
    case CheckpointingStrategy::Sqrt:
        return "It crosses a cut between segments.";
    case CheckpointingStrategy::Revolve:
        return inLastStage ? "The last stage uses it, and that stage is reversed at once."
                           : "It is part of a snapshot, which fills one slot.";
    case CheckpointingStrategy::Dtr:
        return "Whenever memory was full, another value was cheaper to evict.";
    default:
        return "The budget has room for it, and recomputing it would cost more.";
    }
}

std::string_view reasonFor(const Workload& workload, const Plan& plan, const PlanRequest& request,
                           TaskId id, const Fate& fate) {
    if (workload[id].result)
        return "It is a result, and stays to the end.";
    if (fate.stored && fate.recomputed)
        return "It is held at first, and later gives up its room to other values.";
    if (fate.recomputed)
        return whyRecomputed(plan.strategy, isAmong(id, request.drop));
    if (!fate.stored)
        return "The backward pass does not need it, so it is freed after its last reader.";
    const bool inLastStage =
        plan.strategy == CheckpointingStrategy::Revolve &&
        plan.segments[lastForwardReaders(workload)[id.index()].index()] == plan.segments.back();
    return whyStored(plan.strategy, workload[id], isAmong(id, request.keep), inLastStage);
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
            return joint.mode == Mode::Reverse ? about(flow.operand, "adjoint of ")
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
