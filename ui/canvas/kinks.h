#pragma once

#include "engine/debugger/value_cache.h"

namespace tapewalk::ui {

/// The primal nodes that have an element on a kink, in order. It blocks, and leaves out nodes whose
/// operands the cache has dropped.
std::vector<NodeId> nodesOnKinks(ValueCache& values, const std::stop_token& stop);

} // namespace tapewalk::ui
