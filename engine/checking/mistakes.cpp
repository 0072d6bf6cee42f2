#include "engine/checking/mistakes.h"

#include "engine/checking/derivatives/checks.h"
#include "engine/checking/mistakes/searches.h"
#include "engine/debugger/non_finite.h"
#include "engine/execution/machine.h"
#include "engine/session/source.h"

#include <algorithm>

namespace tapewalk {

std::vector<Finding> findMistakes(ValueCache& values, std::span<const Program::Decision> decisions,
                                  const std::stop_token& stop) {
    using namespace mistakes;
    const Examination exam(values, stop);
    Findings findings = explainErrors(exam);
    // Without a backward pass, the recording's loss is only the last value that was computed.
    if (exam.file && exam.file->pass == 0)
        return findings;
    const auto add = [&](Findings found) {
        throwIfStopped(stop);
        std::ranges::move(found, std::back_inserter(findings));
        return !found.empty();
    };
    add(findCuts(exam, decisions));
    add(findBroadcastLoss(exam));
    const bool finite = !hasNonFiniteResult(values);
    const bool wrongLoss = finite && add(findWrongLossInput(exam));
    add(finite ? findMixing(exam) : checkFiniteness(exam.joint, stop));
    add(findOptimiserMistakes(exam));
    // Each of these would also find the effects of those before it.
    if (finite && !wrongLoss && !add(findSymmetry(exam)) && !add(findDeadOps(exam)) &&
        !add(findUnsteadyFlow(exam)))
        add(findLostPrecision(exam));
    // A parameter is often unused because of one of the other mistakes.
    std::ranges::stable_sort(findings, std::greater(), [](const Finding& finding) {
        return std::pair(finding.verdict, finding.kind != Kind::Unused);
    });
    return findings;
}

std::vector<Finding> findMistakes(const std::shared_ptr<const Problem>& problem,
                                  std::span<const Program::Decision> decisions,
                                  const std::stop_token& stop) {
    ValueCache values(std::make_shared<const Walk>(problem, makePlan(problem->workload)),
                      std::min(ValueCache::defaultCapacity / 4, machineMemory() / 8));
    values.fill(stop);
    return findMistakes(values, decisions, stop);
}

std::vector<Finding> findMistakes(const Source& source, const DerivativeRequest& request,
                                  const std::stop_token& stop) {
    Program program = source.read(stop);
    const std::vector<Program::Decision> decisions = program.decisions;
    JointGraph joint = differentiate(std::move(program), request);
    joint.requireOutputs();
    return findMistakes(std::make_shared<const Problem>(std::move(joint)), decisions, stop);
}

} // namespace tapewalk
