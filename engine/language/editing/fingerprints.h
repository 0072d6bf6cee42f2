#pragma once

#include "engine/graph/graph.h"
#include "engine/language/editing/outline.h"

#include <map>

namespace tapewalk::language {

/// The place of the call at the top level within which a node was made, or else its own.
SourceSpan outermostPlace(const Graph& graph, NodeId node);

/// Digests of the code that gives each input its value: its own call, and the variables, arguments
/// and functions that the call reads. Layout, comments, variables' names and the values of other
/// inputs play no part. Files hold these digests, so the way of making them must never change.
class Fingerprints {
public:
    /// `graph` is what the outline's text gave. Both must outlive this.
    Fingerprints(const Outline& outline, const Graph& graph);

    /// Eight hexadecimal digits.
    std::string of(NodeId input) const;

private:
    /// The function that a variable belongs to, which is null at the top level, and its name.
    using Variable = std::pair<const Definition*, Symbol>;
    using Bindings = std::multimap<Variable, const Expression*>;

    Variable variableOf(const Expression& name) const;
    void bind(const std::vector<Statement>& statements);
    void bind(const Expression& target, const Expression& value);
    /// What the calls that led to `input` passed for their parameters.
    Bindings argumentsFor(NodeId input) const;
    bool makesInput(const Expression& expression) const;

    const Outline& m_outline;
    const Graph& m_graph;
    /// For each name, the functions and comprehensions that have a variable of it.
    std::multimap<Symbol, const Expression*> m_owners;
    Bindings m_bindings;
};

} // namespace tapewalk::language
