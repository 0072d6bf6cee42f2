#pragma once

// What the edits share. Within an edit, a refusal is an Error, and its place is where to go.

#include "engine/language/editing/outline.h"
#include "engine/language/edits.h"

namespace tapewalk::language {

/// A new text, and the graph that it gives.
struct Draft {
    /// Throws an Error without a place, since the text that it is about is not the user's yet.
    Draft(std::string newText, const ReadOptions& options);

    /// The edit, with the `#:` lines of unnamed nodes following them to their new paths.
    Edit finish(const EditSource& source, NodeId selected) const;

    std::string text;
    Graph graph;
    NodeNames names;
    /// The first, if there is any.
    NodeId output;
};

/// Changes to one text, gathered so that all of them can speak of its bytes.
class Rewrite {
public:
    explicit Rewrite(const EditSource& source) : source(source), outline(source.text) {}

    /// A node as the text has it.
    struct Site {
        const Outline::Part* part = nullptr;
        /// Null unless the node is written out in a plain top-level statement.
        const Expression* expression = nullptr;
        /// The variable that the statement gives it, if any.
        const Expression* variable = nullptr;
    };
    Site locate(NodeId node) const;
    /// The same, but it sends the user to the line of a node that is not written out.
    Site written(NodeId node) const;
    [[noreturn]] void sendToLine(NodeId node) const;
    /// A call's or an operator's operands, in the order of the node's.
    std::vector<const Expression*> operandsOf(const Expression& expression) const;

    struct Reference {
        std::string code;
        /// The node's path in the new text.
        std::string path;
    };
    /// How other lines can read the node. One without a name is given a line of its own.
    Reference refer(NodeId node);
    /// Moves an expression to a line of its own before `part`, and returns its new variable.
    std::string hoist(const Outline::Part& part, const Expression& expression,
                      std::string name = {});
    /// The same for an operand that is about to go, if it is a node that the user has made.
    void rescue(const Outline::Part& part, const Expression& operand);
    /// How many statements have been hoisted out of `part` and those above it.
    std::ptrdiff_t hoistedBefore(const Outline::Part& part) const;
    /// The first of stem1, stem2, … that is free.
    std::string freshName(std::string_view stem);

    /// One that lies within another counts only where that is hoisted. Of two equal ones, the
    /// later.
    void replace(Replacement replacement);
    /// Adds a line after the last that computes something.
    void addLine(std::string_view code);
    std::string text() const;

    const EditSource& source;
    const Outline outline;

private:
    struct Hoisted {
        const Outline::Part* part;
        const Expression* expression;
        std::string name;
    };

    std::string textWithin(Extent extent) const;

    std::vector<Replacement> m_replacements;
    std::vector<Hoisted> m_hoisted;
    std::vector<Replacement> m_lines;
    int m_lastNumber = 0;
};

/// A constant of ones, for an operand that is not connected.
std::string standIn(const Shape& shape);
bool isStandIn(const Outline& outline, const Expression& expression);
/// Calls `attempt` with `count` stand-ins that might suit an operand of `shape`, choice after
/// choice, until it does not throw. Throws the first error if it always does.
Edit withStandIns(std::size_t count, const Shape& shape,
                  const std::function<Edit(std::span<const std::string>)>& attempt);
/// Throws unless `name` can be a new variable.
void checkNewName(const Outline& outline, std::string_view name);
/// Turns an Error into a refusal.
Edit orRefusal(const std::function<Edit()>& edit);

} // namespace tapewalk::language
