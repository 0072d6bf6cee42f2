#pragma once

// Values without a timeline, through the same executor as everything else.

#include "engine/execution/bindings.h"
#include "engine/graph/value.h"

#include <span>
#include <unordered_map>

namespace tapewalk {

std::vector<Tensor> evaluate(const Graph& graph, std::span<const NodeId> nodes,
                             const Bindings& bindings, std::stop_token stop = {});

/// One value of a graph that is still being built.
Tensor valueOf(Value value);

/// Gives today's values of nodes while their graph is still being built, for branches on values.
/// It remembers what it has computed, so a call costs only the nodes that are new to it.
class EagerEvaluator {
public:
    /// Throws if the value depends on a placeholder, as it does under vmap.
    Tensor operator()(Value value);

private:
    std::unordered_map<NodeId, Tensor> m_known;
};

} // namespace tapewalk
