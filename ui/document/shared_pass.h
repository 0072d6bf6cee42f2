#pragma once

#include "engine/graph/graph.h"

namespace tapewalk::ui {

/// For the lesson on perturbation confusion. Its fault gives the numbers that one id for every
/// `jvp` would give, and this makes the keys and the nodes' marks say so too.
void labelAsOnePass(Graph& graph);

} // namespace tapewalk::ui
