#pragma once

#include "engine/graph/graph.h"

#include <unordered_map>

namespace tapewalk {

/// Hands out pass ids and keys while a graph is built. Nodes are given with markers resolved.
class KeyLedger {
public:
    /// Takes a fresh id.
    DiffPassId beginPass(Mode mode, std::string call, SourceSpan place);
    std::size_t passCount() const { return m_table.passes.size(); }

    /// Gives `node` a new user key. An input's has no name of its own.
    TensorInputKey addUser(NodeId node, std::string name, DiffPassId seedOf = {});
    /// The keys by which a pass perturbs `node`. They are those that it got by serving as a tangent
    /// in a pass after the first `outerPasses`, and otherwise its own, made from `name` if need be.
    std::vector<TensorInputKey> keysOf(NodeId node, const std::string& name,
                                       std::size_t outerPasses);
    /// Records `key`, which perturbs `primal`. In forward mode `value` then goes by that key.
    void addTangent(const TensorInputKey& key, NodeId primal, NodeId value);

    KeyTable take() { return std::move(m_table); }

private:
    KeyTable m_table;
    std::unordered_map<NodeId, std::vector<TensorInputKey>> m_keysOf;
    std::unordered_map<TensorInputKey, std::size_t> m_entryOf;
};

} // namespace tapewalk
