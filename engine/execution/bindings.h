#pragma once

#include "engine/graph/graph.h"

#include <mutex>
#include <unordered_map>

namespace tapewalk {

/// The values of a graph's leaves, apart from the graph. Each is made when it is first asked for.
/// Safe to share between threads. The graph must outlive it.
class Bindings {
public:
    explicit Bindings(const Graph& graph);

    Tensor of(NodeId leaf) const;
    /// Its elements alone, which takes no allocation once they are made.
    std::shared_ptr<const std::byte> storageOf(NodeId leaf) const;
    /// Converts the dtype, and throws if the shape is not the leaf's. A tape sees the new value
    /// when it is next loaded.
    void set(NodeId leaf, const Tensor& value);

private:
    const Tensor& made(NodeId leaf) const;

    const Graph& m_graph;
    mutable std::mutex m_mutex;
    mutable std::unordered_map<NodeId, Tensor> m_values;
};

/// The tensor that an initializer stands for.
Tensor materialize(const Initializer& initializer);

} // namespace tapewalk
