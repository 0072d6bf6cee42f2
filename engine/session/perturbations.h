#pragma once

#include "engine/debugger/math_style.h"
#include "engine/session/snapshot.h"

#include <unordered_map>

namespace tapewalk {

/// A node written out in its perturbations: y = 0.964 + 0.071 ε₁ + 0.071 ε₂ − 0.136 ε₁ε₂.
struct Expansion {
    struct Term {
        /// One ε for each, in rising order. None for the value itself.
        std::vector<DiffPassId> passes;
        /// The derivative that the coefficient is: "∂²y/∂x²".
        Formula name;
        /// The node of the joint graph that holds the coefficient.
        NodeId holder;
        Reading reading;
    };

    NodeId node;
    /// By rising order. The first is the value.
    std::vector<Term> terms;
    /// False if there may be further terms, which the program does not compute.
    bool complete = true;
    /// A reverse pass gives no term to the nodes on its way. These are the gradients that such
    /// passes bring back to the node, each with its one pass.
    std::vector<Term> gradients;
};

/// What each pass of differentiation does to each node of a walk. Passes that share an id go by
/// the first of them.
class Perturbations {
public:
    explicit Perturbations(std::shared_ptr<const Walk> walk);

    const Walk& walk() const { return *m_walk; }
    const Pass& operator[](DiffPassId pass) const;
    /// The pass itself, and any others that share its id.
    std::vector<DiffPassId> sharing(DiffPassId pass) const;
    bool enclosesAnother(DiffPassId pass) const;
    /// An inner pass begins with the first step of its function, and the walk's own with its seed.
    bool hasBegun(DiffPassId pass, Cursor cursor) const;
    /// The positions in KeyTable::entries of the tangent keys that a pass makes.
    const std::vector<std::size_t>& keysOf(DiffPassId pass) const { return m_keys[pass.index()]; }
    /// The passes that perturb a primal node or made it, in rising order.
    std::vector<DiffPassId> touching(NodeId node) const;

    /// The node that a node helps to differentiate, through any number of inner passes. The node
    /// itself if it was written.
    NodeId served(NodeId node) const;
    /// Has only the passes that have begun. A node that an inner pass made as the derivative of
    /// another is shown as a term of that other.
    Expansion expand(const Snapshot& snapshot, NodeId node, const MathStyle& style = {}) const;

private:
    using Perturbed = KeyTable::Perturbed;
    class Expander;

    void listPerturbed();
    void findStarts();
    DiffPassId idOf(DiffPassId pass) const;
    std::span<const Perturbed> passesOf(NodeId node) const;
    /// The key of the only input that a reverse pass has a gradient for, or null.
    const KeyTable::Entry* soleGradient(DiffPassId pass) const;
    /// The number that a reverse pass takes the gradient of, if it is in the graph.
    NodeId objective(DiffPassId pass) const;
    /// The coefficient of the pass's ε in the node, if the program computes it.
    NodeId coefficient(const Perturbed& perturbed) const;
    NodeId rootOf(NodeId node) const;

    std::shared_ptr<const Walk> m_walk;
    /// Sorted, each node once for a pass, and with the walk's own pass.
    std::vector<Perturbed> m_perturbed;
    std::vector<std::vector<std::size_t>> m_keys;
    std::vector<std::size_t> m_starts;
    std::unordered_map<DiffPassId, std::vector<DiffPassId>> m_sharers;
};

} // namespace tapewalk
