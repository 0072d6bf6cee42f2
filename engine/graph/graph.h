#pragma once

#include "engine/graph/compute_node.h"
#include "engine/graph/tensor_input_key.h"

namespace tapewalk {

struct Graph;

enum class Mode : std::uint8_t { Reverse, Forward };

/// A box of the graph. Scope 0 is the whole graph, and a parent comes before its children.
struct Scope {
    enum class Kind : std::uint8_t {
        Call,       ///< A function call, or a module of a model.
        Iteration,  ///< One round of a loop. Paths pass through it without naming it.
        Transform,  ///< A call of grad(f), vmap(f), …
        Custom,     ///< A call of a custom function.
        Derivative, ///< What an inner pass made from the scope of the same name.
        Operator,   ///< The ops that one operator of a model was lowered to. Starts folded.
    };

    std::string name;
    Kind kind = Kind::Call;
    /// Set by checkpoint(f).
    bool checkpoint = false;
    SourceSpan place;
    ScopeId parent;
};

/// An input's value: given outright, or by a graph whose last node makes it when a run needs it.
struct Initializer {
    Tensor value;
    std::shared_ptr<const Graph> recipe;
};

struct Input {
    NodeId node;
    Initializer initializer;
};

/// A name that a node was given in a scope that is not an Iteration.
struct Variable {
    NodeId node;
    ScopeId scope;
    std::string name;
};

struct Pass {
    DiffPassId id;
    Mode mode = Mode::Reverse;
    /// The call that made it: "grad(f)". Empty for the pass that the window walks.
    std::string call;
    SourceSpan place;
    /// The pass whose function made that call, if any did.
    DiffPassId outer;
    /// For an inner reverse pass over a function with one result, that result.
    NodeId output;
    /// Under a lesson's fault, the earlier pass whose id it goes by in keys and origins.
    DiffPassId sharesIdOf;
};

struct KeyTable {
    struct User {
        /// Empty for an input, which goes by the name of its node.
        std::string name;
        NodeId node;
    };
    struct Entry {
        TensorInputKey key;
        /// A user key's value; a forward pass's tangent; a reverse pass's cotangent. None if it is
        /// zero or was never needed.
        NodeId value;
        /// For a tangent key, the node that it perturbs.
        NodeId primal;
        /// For the seed of a reverse pass, that pass.
        DiffPassId seedOf;
    };
    /// A node that an inner pass perturbs.
    struct Perturbed {
        NodeId node;
        DiffPassId pass;
        /// Its tangent, or in a reverse pass its cotangent. None if that was never needed.
        NodeId derivative;
    };

    std::vector<User> users;
    /// Each key once, after the key that it is a tangent of.
    std::vector<Entry> entries;
    /// passes[i] has id i + 1.
    std::vector<Pass> passes;
    /// In no order. A node may be listed more than once for a pass.
    std::vector<Perturbed> perturbed;
};

/// Nodes in topological order. GraphBuilder makes one, and after that it is shared as const.
struct Graph {
    std::vector<ComputeNode> nodes;
    std::vector<Scope> scopes;
    /// In the order of their making.
    std::vector<Input> inputs;
    std::vector<Variable> variables;
    KeyTable keys;

    const ComputeNode& operator[](NodeId id) const { return nodes[id.index()]; }
    const Scope& operator[](ScopeId id) const { return scopes[id.index()]; }
    std::size_t size() const { return nodes.size(); }
    /// Whether `inner` is `outer` or lies within it.
    bool contains(ScopeId outer, ScopeId inner) const;
};

} // namespace tapewalk
