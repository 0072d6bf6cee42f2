#include "engine/checking/check.h"

#include "engine/checking/derivatives/checks.h"
#include "engine/checking/derivatives/probe.h"
#include "engine/checking/mistakes.h"
#include "engine/checkpointing/schedule.h"
#include "engine/execution/machine.h"
#include "engine/session/source.h"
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

Finding reportNothingToCheck(const JointGraph& joint) {
    const auto& [name, output] = joint.outputs[joint.chosen];
    return Finding{Verdict::Failed, Kind::NothingToCheck, "nothing to check",
                   fmt::format("{} does not depend on any input, so it has no gradient. Mark the "
                               "values to differentiate by, as in W = input(…), and state a "
                               "gradient that you worked out by hand with claim(W, dW).",
                               name)}
        .at(joint, output);
}

bool dependsOnInput(const JointGraph& joint) {
    const std::vector<bool> feeds = ancestryOf(joint.graph, joint.outputs[joint.chosen].node);
    return std::ranges::any_of(joint.graph.inputs, [&](const Input& input) {
        return feeds[input.node.index()] && isFloat(joint.graph[input.node].type.dtype);
    });
}

/// `readAt` may be empty.
CheckReport checkProgram(const std::function<Program()>& read, const ProgramReader& readAt,
                         DerivativeRequest request, const std::stop_token& stop) {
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
    const auto has = [&](Kind kind) {
        return std::ranges::count(report.findings, kind, &Finding::kind) > 0;
    };
    Program program = read();
    add(checkCustomRules(program, joint, stop));
    const bool hasRules = !report.findings.empty();
    add(findMistakes(std::make_shared<const Problem>(joint), program.decisions, stop));
    if (!has(Kind::NonFinite))
        add(checkFiniteness(joint, stop));
    std::vector<Finding> held = noteHeldValues(joint, program.decisions);
    const auto branch = std::ranges::find(program.decisions, true, &Program::Decision::branch);
    const bool onlyBranches = std::ranges::count(held, Kind::Held, &Finding::kind) == 0;
    const bool anyHeld = !held.empty();
    std::erase_if(held, [&](const Finding& note) {
        return std::ranges::any_of(report.findings, [&](const Finding& said) {
            return said.kind == Kind::Cut && said.place == note.place;
        });
    });
    add(std::move(held));
    add(noteKinks(joint, stop));

    const bool single = hasSinglePrecision(joint.graph);
    widen(joint.graph);
    // After a failure, these would only find its effects.
    if (joint.recording && !joint.recording->opaqueOps.empty()) {
        add({Finding{Verdict::Noted, Kind::Undecided, "finite differences",
                     fmt::format("They were not tried, because Tapewalk has only the recorded "
                                 "results of {}, and cannot compute others.",
                                 fmt::join(joint.recording->opaqueOps, ", "))}});
    } else if (report.passed() && joint.seed && !has(Kind::Surrogate)) {
        const Conventions used{has(Kind::Kink), anyHeld};
        add(checkGradient(joint, used, stop));
        add({compareModes(program, request.output, used, stop)});
    } else if (report.passed() && (joint.seed || joint.graph.keys.passes.size() > 1)) {
        add({checkOperations(joint, stop)});
    } else if (report.passed() && !hasRules && !has(Kind::Cut) && !dependsOnInput(joint)) {
        add({reportNothingToCheck(joint)});
    }
    if (readAt && branch != program.decisions.end() && onlyBranches && !single &&
        !has(Kind::Misleading) && !has(Kind::Surrogate) && request.innerPasses.empty() &&
        !has(Kind::WrongRule))
        add(checkBranches(joint, readAt, branch->place, stop));
    add(checkClaims(joint, single, stop));
    std::ranges::stable_sort(report.findings, std::greater(), &Finding::verdict);
    return report;
}

} // namespace

bool CheckReport::passed() const {
    return std::ranges::count(findings, Verdict::Failed, &Finding::verdict) == 0;
}

CheckReport checkDerivatives(const std::function<Program()>& read, DerivativeRequest request,
                             const std::stop_token& stop) {
    return checkProgram(read, {}, std::move(request), stop);
}

CheckReport checkDerivatives(const Source& source, DerivativeRequest request,
                             const std::stop_token& stop) {
    const auto readAt = [&](const std::map<std::string, Tensor>& inputs) {
        Source moved = source;
        for (const auto& [name, value] : inputs)
            moved.options.inputs[name] = value;
        return moved.read(stop);
    };
    return checkProgram([&] { return source.read(stop); }, readAt, std::move(request), stop);
}

} // namespace tapewalk
