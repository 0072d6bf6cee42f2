#include "engine/session/build.h"

#include <utility>

namespace tapewalk {
namespace {

bool sameProblem(const Source& a, const Source& b) {
    const DerivativeRequest first = a.request();
    const DerivativeRequest second = b.request();
    return first.mode == second.mode && first.output == second.output &&
           first.direction == second.direction && a.folder == b.folder &&
           codeOf(a.text) == codeOf(b.text);
}

std::shared_ptr<const Problem> problemDroppingSeed(Source& source, const std::stop_token& stop) {
    try {
        return source.problem(source.request(), stop);
    } catch (const Error&) {
        if (!std::exchange(source.options.seed, {}))
            throw;
    }
    return source.problem(source.request(), stop);
}

} // namespace

Build buildWalk(Source source, const Build& last, const std::optional<PlanRequest>& preview,
                const std::stop_token& stop) {
    const Annotations annotations = readAnnotations(source.text);
    const bool reuse = last.walk && sameProblem(last.source, source);
    const auto problem = reuse ? last.walk->problem() : problemDroppingSeed(source, stop);
    // The first look-up of a path indexes them all, which whoever shows the walk should be spared.
    missingNodes(annotations, problem->joint.names);
    Build build{.request = preview ? *preview : source.planRequest(*problem)};
    build.source = std::move(source);
    if (reuse && build.request == last.request) {
        build.walk = last.walk;
        build.planError = last.planError;
        return build;
    }
    try {
        build.walk =
            std::make_shared<Walk>(problem, makePlan(problem->workload, build.request, stop));
    } catch (const Error& error) {
        const std::uint32_t line = annotations.budget ? annotations.budget->line : 0;
        build.planError = error.at({line, 1, line + 1, 1});
        build.walk = reuse ? last.walk
                           : std::make_shared<Walk>(problem, makePlan(problem->workload, {}, stop));
    }
    return build;
}

} // namespace tapewalk
