#pragma once

#include "engine/debugger/value_cache.h"

namespace tapewalk {

struct Breakpoint {
    /// The first five watch a node; Write is any write to its adjoint or tangent. The rest watch
    /// every value and derivative that a step makes, and bound its largest magnitude.
    enum class Kind : std::uint8_t {
        Forward,
        Recompute,
        Backward,
        Free,
        Write,
        Nan,
        Infinity,
        Above,
        Below
    };

    Kind kind = Kind::Forward;
    NodeId node;
    double bound = 0;
};

struct BreakpointHit {
    std::size_t step = 0;
    Breakpoint::Kind kind = Breakpoint::Kind::Forward;
    /// The primal node that it happened to, and whether to its derivative.
    NodeId node;
    bool derivative = false;
};

/// The nearest hit on the way from step `from` to step `to`, which may be the earlier one. `from`
/// itself does not count. It never waits for a value; without `values`, no condition is met.
std::optional<BreakpointHit> nextHit(const Walk& walk, const ValueCache* values,
                                     std::span<const Breakpoint> breakpoints, std::size_t from,
                                     std::size_t to);

} // namespace tapewalk
