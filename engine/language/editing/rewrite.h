#pragma once

// What the edits share. Within an edit, a refusal is an Error, and its place is where to go.

#include "engine/language/editing/draft.h"
#include "engine/language/editing/outline.h"

namespace tapewalk::language {

/// Changes to one text, gathered so that all of them can speak of its bytes.
class Rewrite {
public:
    explicit Rewrite(const EditSource& source);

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
    /// With the marks that a Draft expects.
    std::string text() const;
    /// Reads what `arrange` makes of the changes, which by default is text(). If the file names no
    /// output, and another value would become the default, the old one is named first.
    Draft draftKeepingOutputs(const std::function<std::string()>& arrange = {});

    const EditSource& source;
    const Outline outline;
    const Draft before;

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
