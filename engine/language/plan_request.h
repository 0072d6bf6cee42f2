#pragma once

#include "engine/language/annotations.h"

namespace tapewalk {

/// The strategy, budget, slots and pins that a file's `#:` lines ask for. A file that names no
/// strategy gets Manual if it has pins or checkpoint regions, and otherwise None. Pins that cannot
/// take effect are left out.
PlanRequest planRequestFor(const Annotations& annotations, const JointGraph& joint,
                           const Workload& workload);

/// A message, at its line, for each pin whose node is there but cannot be dropped. missingNodes()
/// reports those whose node is gone.
std::vector<Error> idlePins(const Annotations& annotations, const JointGraph& joint,
                            const Workload& workload);

/// The buffer that a pin on a node acts on: its own, or its base's if it is a view. None for a
/// leaf, a result, and a node that never runs.
TaskId pinTarget(const Workload& workload, NodeId node);

/// A request's pins as `#:` lines, for withPins(). A value that has no path is left out.
std::vector<Annotations::Pin> pinLines(const PlanRequest& request, const JointGraph& joint,
                                       const Workload& workload);

} // namespace tapewalk
