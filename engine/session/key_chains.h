#pragma once

#include "engine/session/perturbations.h"

namespace tapewalk {

/// Some of the tangent keys that exist at one moment, as trees: x → T(x, 1) → T(T(x, 1), 2).
struct KeyChains {
    struct Link {
        /// Its position in KeyTable::entries.
        std::size_t entry = 0;
        /// The link that it is a tangent of.
        std::optional<std::size_t> parent;
        /// The node of the joint graph that has the type of its value. May be none.
        NodeId holder;
        Reading reading;
    };

    /// Each tree in preorder.
    std::vector<Link> links;
    /// Those of the links, and those asked for, in rising order.
    std::vector<DiffPassId> passes;
    /// Whether keys were left out for lack of room.
    bool cut = false;
};

/// Finds the chains of one walk.
class KeyFinder {
public:
    explicit KeyFinder(const Perturbations& perturbations);

    /// The keys of every pass that has begun, with all inputs and seeds.
    KeyChains all(const Snapshot& snapshot, std::size_t most) const;
    /// The keys of the passes that touch a node or its expansion. Of the inputs that the walk's own
    /// pass perturbs, it has those nearest to the node.
    KeyChains around(const Snapshot& snapshot, NodeId node, const Expansion& expansion,
                     std::size_t most) const;
    /// The primal nodes that a key's value flows into, or that carry its perturbation.
    std::vector<NodeId> nodesOf(std::size_t entry) const;

private:
    KeyChains chainsOf(const Snapshot& snapshot, std::span<const std::size_t> entries,
                       std::set<DiffPassId> passes, std::size_t most) const;
    KeyChains::Link linkOf(const Snapshot& snapshot, std::size_t entry) const;
    bool exists(std::size_t entry, Cursor cursor) const;

    const Perturbations& m_perturbations;
    const std::vector<KeyTable::Entry>& m_entries;
    std::unordered_map<TensorInputKey, std::size_t> m_entryOf;
    /// For each input, its user key and the keys that the walk's own pass gives it.
    std::unordered_map<NodeId, std::vector<std::size_t>> m_ofInput;
};

} // namespace tapewalk
