#include "engine/debugger/breakpoints.h"

#include <algorithm>
#include <cmath>

namespace tapewalk {
namespace {

bool watchesNumbers(const Breakpoint& breakpoint) {
    return breakpoint.kind > Breakpoint::Kind::Write;
}

std::vector<std::size_t> stepsWatchedBy(const Breakpoint& breakpoint, const Timeline& timeline) {
    using Kind = Breakpoint::Kind;
    std::vector<std::size_t> steps;
    if (breakpoint.kind == Kind::Free) {
        for (const Timeline::Lifetime& lifetime : timeline.lifetimes(breakpoint.node))
            steps.push_back(lifetime.free);
    } else if (breakpoint.kind == Kind::Write) {
        for (const Timeline::Write& write : timeline.writes(breakpoint.node))
            steps.push_back(write.step);
    } else {
        const Event::Kind wanted = breakpoint.kind == Kind::Forward     ? Event::Kind::Forward
                                   : breakpoint.kind == Kind::Recompute ? Event::Kind::Recompute
                                                                        : Event::Kind::Backward;
        for (const std::uint32_t step : timeline.stepsOf(breakpoint.node))
            if (timeline.events()[step].kind == wanted)
                steps.push_back(step);
    }
    return steps;
}

bool meetsCondition(const Statistics& numbers, const Breakpoint& condition) {
    const double largest =
        numbers.infinityCount > 0 ? HUGE_VAL : std::max(-numbers.min, numbers.max);
    switch (condition.kind) {
    case Breakpoint::Kind::Nan:
        return numbers.nanCount > 0;
    case Breakpoint::Kind::Infinity:
        return numbers.infinityCount > 0;
    case Breakpoint::Kind::Above:
        return largest > condition.bound;
    default:
        return numbers.nanCount == 0 && largest < condition.bound;
    }
}

std::optional<BreakpointHit> conditionMetAt(std::size_t step, const Walk& walk,
                                            const ValueCache& values,
                                            std::span<const Breakpoint> conditions) {
    const auto test = [&](NodeId holder, NodeId node) -> std::optional<BreakpointHit> {
        const TensorType& type = walk.graph()[holder].type;
        if (isFloat(type.dtype) && type.size() > 0)
            if (const std::optional<Statistics> numbers = values.statistics(holder))
                for (const Breakpoint& condition : conditions)
                    if (meetsCondition(*numbers, condition))
                        return BreakpointHit{step, condition.kind, node, holder != node};
        return {};
    };
    const Event& event = walk.timeline().events()[step];
    if (event.kind == Event::Kind::Forward)
        if (const auto hit = test(event.node, event.node))
            return hit;
    for (const Flow& flow : walk.timeline().flowsOf(step))
        if (const auto hit =
                test(flow.sum, walk.joint().mode == Mode::Reverse ? flow.operand : event.node))
            return hit;
    return {};
}

} // namespace

std::optional<BreakpointHit> nextHit(const Walk& walk, const ValueCache* values,
                                     std::span<const Breakpoint> breakpoints, std::size_t from,
                                     std::size_t to) {
    std::optional<BreakpointHit> nearest;
    std::vector<Breakpoint> conditions;
    for (const Breakpoint& breakpoint : breakpoints) {
        if (watchesNumbers(breakpoint)) {
            conditions.push_back(breakpoint);
            continue;
        }
        for (const std::size_t step : stepsWatchedBy(breakpoint, walk.timeline()))
            if ((from < step && step <= to) || (to <= step && step < from)) {
                nearest = {step, breakpoint.kind, breakpoint.node,
                           breakpoint.kind == Breakpoint::Kind::Write};
                to = step;
            }
    }
    for (std::size_t step = from; step != to && values && !conditions.empty();) {
        step = from < to ? step + 1 : step - 1;
        if (const auto hit = conditionMetAt(step, walk, *values, conditions))
            return hit;
    }
    return nearest;
}

} // namespace tapewalk
