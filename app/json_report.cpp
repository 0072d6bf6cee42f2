#include "app/json_report.h"

namespace tapewalk::app {

std::string toText(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json planJson(const Problem& problem, const Plan& plan) {
    const auto paths = [&](const std::vector<TaskId>& tasks) {
        Json names = Json::array();
        for (const TaskId task : tasks)
            names.push_back(problem.joint.names.path(problem.workload[task].node));
        return names;
    };
    Json json{{"strategy", toString(plan.strategy)},    {"peak_bytes", plan.peakBytes},
              {"held_bytes", plan.heldBytes},           {"pinned_bytes", plan.pinnedBytes},
              {"forward_flops", plan.forwardFlops},     {"recompute_count", plan.recomputeCount},
              {"recompute_flops", plan.recomputeFlops}, {"stored", paths(plan.stored)},
              {"recomputed", paths(plan.recomputed)}};
    if (plan.budgetBytes)
        json["budget_bytes"] = *plan.budgetBytes;
    if (plan.slots)
        json["slots"] = *plan.slots;
    if (plan.lowerBoundFlops)
        json["lower_bound_flops"] = *plan.lowerBoundFlops;
    return json;
}

Json keyJson(const JointGraph& joint, const TensorInputKey& key) {
    Json json{{"user", joint.names.label(key.primalRoot())}};
    for (const DiffPassId pass : key.passes())
        json = Json{{"of", json}, {"pass", pass.index()}};
    return json;
}

} // namespace tapewalk::app
