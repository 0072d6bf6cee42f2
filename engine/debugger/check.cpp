#include "engine/debugger/check.h"

#include "engine/checkpointing/schedule.h"
#include "engine/debugger/checks/checks.h"
#include "engine/debugger/checks/probe.h"
#include "engine/execution/machine.h"
#include "engine/tensor/number_text.h"
#include "engine/transforms/recorded_program.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace tapewalk {
namespace {

using Verdict = Finding::Verdict;
using Kind = Finding::Kind;

/// Throws, from shapes alone, if the checks would not fit in memory.
void requireRoomToCheck(const JointGraph& joint) {
    const Workload workload = makeWorkload(joint);
    const Executable run(joint.graph, workload, plainSchedule(workload));
    // A run and its shaken twin, which holds each value twice; then results, directions and moved
    // points, which are of the size of the leaves and the output.
    Index bytes = 3 * run.arenaBytes() + 7 * workload.pinnedBytes +
                  4 * joint.graph[joint.outputs[joint.chosen].node].type.bytes();
    // The arguments of custom functions come from a forward pass that keeps all its values.
    if (std::ranges::count(joint.graph.scopes, Scope::Kind::Custom, &Scope::kind) > 0)
        for (const ComputeNode& node : joint.graph.nodes)
            bytes += joint.primal[node.id.index()] ? 2 * node.type.bytes() : 0;
    bytes *= hasSinglePrecision(joint.graph) ? 2 : 1;
    if (bytes > machineMemory())
        throw Error(fmt::format("checking this needs about {} of memory, and this machine allows "
                                "{}; check the same program with smaller tensors",
                                formatBytes(bytes), formatBytes(machineMemory())));
}

/// For a program whose output has no gradient.
Finding reportNoGradient(const JointGraph& joint) {
    const auto& [name, output] = joint.outputs[joint.chosen];
    const std::vector<bool> feeds = ancestryOf(joint.graph, output);
    const auto isUsed = [&](const Input& input) {
        return feeds[input.node.index()] && isFloat(joint.graph[input.node].type.dtype);
    };
    if (std::ranges::any_of(joint.graph.inputs, isUsed))
        return Finding{Verdict::Warning, Kind::Cut, "gradient",
                       fmt::format("{} is computed from the inputs, but every path between them "
                                   "has a step without a derivative, so the gradient is zero.",
                                   name)}
            .at(joint, output);
    return Finding{Verdict::Failed, Kind::NothingToCheck, "nothing to check",
                   fmt::format("{} does not depend on any input, so it has no gradient. Mark the "
                               "values to differentiate by, as in W = input(…), and state a "
                               "gradient that you worked out by hand with claim(W, dW).",
                               name)}
        .at(joint, output);
}

} // namespace

bool CheckReport::passed() const {
    return std::ranges::count(findings, Verdict::Failed, &Finding::verdict) == 0;
}

CheckReport checkDerivatives(const std::function<Program()>& read, DerivativeRequest request,
                             const std::stop_token& stop) {
    if (std::exchange(request.mode, Mode::Reverse) == Mode::Forward)
        request.seed = {};
    JointGraph joint = differentiate(read(), request);
    joint.requireOutputs();
    if (!joint.cannotRun.empty())
        throw Error(joint.cannotRun);
    requireRoomToCheck(joint);
    materializeInputs(joint.graph);

    CheckReport report;
    const auto add = [&](std::vector<Finding> found) {
        std::ranges::move(found, std::back_inserter(report.findings));
    };
    Program program = read();
    add(checkCustomRules(program, joint, stop));
    const bool hasRules = !report.findings.empty();
    add(checkFiniteness(joint, stop));
    add(noteHeldValues(joint, program.decisions));
    add(noteKinks(joint, stop));

    const bool single = hasSinglePrecision(joint.graph);
    widen(joint.graph);
    // After a failure, these would only find its effects.
    if (joint.recording && !joint.recording->opaqueOps.empty()) {
        add({Finding{Verdict::Noted, Kind::Undecided, "finite differences",
                     fmt::format("They were not tried, because Tapewalk has only the recorded "
                                 "results of {}, and cannot compute others.",
                                 fmt::join(joint.recording->opaqueOps, ", "))}});
    } else if (report.passed() && joint.seed) {
        const auto noted = [&](Kind kind) {
            return std::ranges::count(report.findings, kind, &Finding::kind) > 0;
        };
        const Conventions used{noted(Kind::Kink), noted(Kind::Held) || noted(Kind::Branch)};
        add(checkGradient(joint, used, stop));
        add({compareModes(program, request.output, used, stop)});
    } else if (report.passed() && joint.graph.keys.passes.size() > 1) {
        add({checkOperations(joint, stop)});
    } else if (report.passed() && !hasRules) {
        add({reportNoGradient(joint)});
    }
    add(checkClaims(joint, single, stop));
    std::ranges::stable_sort(report.findings, std::greater(), &Finding::verdict);
    return report;
}

} // namespace tapewalk
