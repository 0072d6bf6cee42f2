#pragma once

#include "engine/graph/graph_builder.h"

namespace tapewalk {

/// Turns nodes that were traced on one example into nodes that do a whole batch. It works on
/// demand and remembers what it has done, so a custom rule that is traced long after the vmap has
/// returned can still refer to the example's values.
class Batching : public std::enable_shared_from_this<Batching> {
public:
    static std::shared_ptr<Batching> start(GraphBuilder& builder, Index size);

    /// A placeholder for one example of `batch`, whose first axis is the batch.
    Value exampleOf(Value batch);
    /// The batch for a value that depends on examples; no value for one that does not.
    Value batchOf(Value example);
    /// Likewise, but a value that does not depend on them is broadcast.
    Value wholeBatchOf(Value example);

private:
    Batching(GraphBuilder& builder, Index size)
        : m_builder(builder), m_size(size), m_begin(builder.size()) {}

    Value known(NodeId id) const;
    Value batchNode(const ComputeNode& node);
    Value batchCustomCall(const ComputeNode& node, const Batch& operands);
    std::vector<Value> examplesOf(std::span<const Value> values, const std::vector<bool>& batched);

    GraphBuilder& m_builder;
    Index m_size;
    std::size_t m_begin;
    std::unordered_map<NodeId, Value> m_batches;
};

} // namespace tapewalk
