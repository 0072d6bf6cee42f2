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
    /// Records that the passes after the first `outerPasses` were made inside `pass`.
    void enclose(DiffPassId pass, std::size_t outerPasses);
    void setOutput(DiffPassId pass, NodeId output);
    void addPerturbed(const KeyTable::Perturbed& node) { m_table.perturbed.push_back(node); }

    /// Gives `node` a new user key. An input's has no name of its own.
    TensorInputKey addUser(NodeId node, std::string name, DiffPassId seedOf = {});
    /// What to call the user key of `node`, should it need one. The first suggestion holds.
    void suggestName(NodeId node, const std::string& name);
    /// Lets vmap's placeholder for one example go by the keys of the whole batch.
    void standIn(NodeId example, NodeId batch);
    /// The keys by which a pass perturbs `node`: those that it got by serving as a tangent in a
    /// pass after the first `outerPasses`, and its user key. If it has none at all, it gets a user
    /// key.
    std::vector<TensorInputKey> keysOf(NodeId node, std::size_t outerPasses);
    /// Records `key`, which perturbs `primal`. In forward mode `value` then goes by that key.
    void addTangent(const TensorInputKey& key, NodeId primal, NodeId value);

    KeyTable take() { return std::move(m_table); }

private:
    NodeId ownerOf(NodeId node) const;

    KeyTable m_table;
    std::unordered_map<NodeId, std::vector<TensorInputKey>> m_keysOf;
    std::unordered_map<TensorInputKey, std::size_t> m_entryOf;
    std::unordered_map<NodeId, NodeId> m_owners;
    std::unordered_map<NodeId, std::string> m_suggestions;
};

} // namespace tapewalk
