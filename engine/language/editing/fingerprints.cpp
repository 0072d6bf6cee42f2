#include "engine/language/editing/fingerprints.h"

#include "engine/graph/hash.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace tapewalk::language {
namespace {

std::uint64_t withSpelling(std::uint64_t hash, std::string_view spelling) {
    for (const char byte : spelling)
        hash = mixHash(hash, static_cast<unsigned char>(byte));
    return hash;
}

/// Folds in what an expression holds besides its operands.
std::uint64_t withHead(std::uint64_t hash, const Expression& expression, const Syntax& syntax) {
    using Kind = Expression::Kind;
    hash = mixHash(hash, expression.operands.size());
    switch (expression.kind) {
    case Kind::Integer:
    case Kind::Boolean:
        return mixHash(hash, std::bit_cast<std::uint64_t>(static_cast<double>(expression.integer)));
    case Kind::Real:
        return mixHash(hash, std::bit_cast<std::uint64_t>(expression.real));
    case Kind::Text:
    case Kind::Name:
    case Kind::Keyword:
    case Kind::Attribute:
        return withSpelling(hash, syntax.spelling(expression));
    case Kind::Unary:
    case Kind::Binary:
        return withSpelling(hash, spellingOf(expression.op));
    default:
        return hash;
    }
}

void appendValues(const std::vector<Statement>& statements, std::vector<const Expression*>& into) {
    for (const Statement& statement : statements) {
        into.push_back(statement.value);
        appendValues(statement.body, into);
    }
}

bool hasDefinition(const Expression& expression) {
    return expression.kind == Expression::Kind::Lambda ||
           expression.kind == Expression::Kind::Comprehension;
}

/// The expressions directly within one. Some may be null.
void appendParts(const Expression& expression, std::vector<const Expression*>& into) {
    into.insert(into.end(), expression.operands.begin(), expression.operands.end());
    if (!hasDefinition(expression))
        return;
    const Definition& definition = *expression.definition;
    into.insert(into.end(), {definition.key, definition.result});
    for (const Definition::Clause& clause : definition.clauses)
        into.push_back(clause.value);
    appendValues(definition.body, into);
}

bool isSequence(const Expression& expression) {
    return expression.kind == Expression::Kind::List || expression.kind == Expression::Kind::Tuple;
}

} // namespace

SourceSpan outermostPlace(const Graph& graph, NodeId node) {
    SourceSpan place = graph[node].origin.placeInDocument();
    for (ScopeId id = graph[node].origin.scope; id != ScopeId(0); id = graph[id].parent)
        if (graph[id].kind != Scope::Kind::Iteration)
            place = graph[id].place;
    return place;
}

Fingerprints::Fingerprints(const Outline& outline, const Graph& graph)
    : m_outline(outline), m_graph(graph) {
    for (const Outline::Part& part : outline.parts())
        for (const Expression* expression : part.expressions)
            if (hasDefinition(*expression))
                for (const auto& [symbol, position] : expression->definition->variables)
                    m_owners.emplace(symbol, expression);
    bind(outline.syntax().statements);
    for (const Definition& definition : outline.syntax().definitions) {
        bind(definition.body);
        for (const Definition::Parameter& parameter : definition.parameters)
            if (parameter.fallback)
                m_bindings.emplace(Variable{&definition, parameter.name}, parameter.fallback);
        for (const Definition::Clause& clause : definition.clauses)
            if (clause.target)
                bind(*clause.target, *clause.value);
    }
}

Fingerprints::Variable Fingerprints::variableOf(const Expression& name) const {
    // Inner functions come after the outer ones.
    const Definition* innermost = nullptr;
    for (auto [owner, end] = m_owners.equal_range(name.symbol); owner != end; ++owner) {
        const Definition* definition = owner->second->definition;
        const Extent head = owner->second->extent;
        const std::uint32_t last =
            definition->body.empty() ? head.end : definition->body.back().extent.end;
        if (head.begin <= name.extent.begin && name.extent.end <= last)
            innermost = definition;
    }
    return {innermost, name.symbol};
}

void Fingerprints::bind(const std::vector<Statement>& statements) {
    for (const Statement& statement : statements) {
        for (const Expression* target : statement.targets)
            bind(*target, *statement.value);
        bind(statement.body);
    }
}

void Fingerprints::bind(const Expression& target, const Expression& value) {
    // More rounds of a loop leave the inputs of the earlier rounds as they were.
    if (m_outline.calleeOf(value) == "range")
        return;
    const bool pairwise =
        isSequence(target) && isSequence(value) && target.operands.size() == value.operands.size();
    if (target.kind == Expression::Kind::Name)
        m_bindings.emplace(variableOf(target), &value);
    else if (isSequence(target))
        for (std::size_t i = 0; i < target.operands.size(); ++i)
            bind(target[i], pairwise ? value[i] : value);
    else if (!target.operands.empty())
        bind(target[0], value);
}

Fingerprints::Bindings Fingerprints::argumentsFor(NodeId input) const {
    Bindings arguments;
    for (ScopeId id = m_graph[input].origin.scope; id != ScopeId(0); id = m_graph[id].parent) {
        const Expression* call = m_outline.expressionAt(m_graph[id].place);
        if (!call || call->kind != Expression::Kind::Call)
            continue;
        for (const Definition& function : m_outline.syntax().definitions) {
            for (std::size_t i = 1; function.name == m_graph[id].name && i < call->operands.size();
                 ++i) {
                const Expression& argument = (*call)[i];
                if (argument.kind == Expression::Kind::Keyword)
                    arguments.emplace(Variable{&function, argument.symbol}, &argument[0]);
                else if (const std::size_t count = std::min(i, function.parameters.size()))
                    arguments.emplace(Variable{&function, function.parameters[count - 1].name},
                                      &argument);
            }
        }
    }
    return arguments;
}

bool Fingerprints::makesInput(const Expression& expression) const {
    const std::string_view callee = m_outline.calleeOf(expression);
    return callee == "input" || callee == "Value" || callee == "Parameter" ||
           std::ranges::any_of(expression.operands, [&](const Expression* argument) {
               return argument->kind == Expression::Kind::Keyword &&
                      m_outline.syntax().spelling(*argument) == "requires_grad";
           });
}

std::string Fingerprints::of(NodeId input) const {
    const Syntax& syntax = m_outline.syntax();
    const Origin& origin = m_graph[input].origin;
    const Expression* own = m_outline.expressionAt(origin.place);
    const Outline::Part* part = m_outline.partAt(outermostPlace(m_graph, input));
    const std::uint32_t madeBy = part ? part->statement->extent.end : 0;
    const Bindings arguments = argumentsFor(input);

    std::uint64_t hash = 0;
    std::map<Variable, std::size_t> seen;
    for (std::vector<const Expression*> due{own}; !due.empty();) {
        const Expression* next = due.back();
        due.pop_back();
        if (!next || (next->kind == Expression::Kind::Keyword && syntax.spelling(*next) == "name"))
            continue;
        // A change of shape is noticed without this.
        const bool isShape =
            next->kind == Expression::Kind::Attribute && syntax.spelling(*next) == "shape";
        if (isShape || (next != own && makesInput(*next))) {
            hash = mixHash(hash, 0);
            continue;
        }
        if (next->kind == Expression::Kind::Name) {
            const Variable variable = variableOf(*next);
            if (const auto known = seen.find(variable); known != seen.end()) {
                hash = mixHash(hash, known->second);
                continue;
            }
            const std::size_t before = due.size();
            for (const Bindings* bindings : {&m_bindings, &arguments})
                for (auto [each, end] = bindings->equal_range(variable); each != end; ++each)
                    if (each->second->extent.begin < madeBy)
                        due.push_back(each->second);
            if (due.size() > before) {
                seen.emplace(variable, seen.size());
                continue;
            }
        }
        hash = withHead(hash, *next, syntax);
        appendParts(*next, due);
    }
    return fmt::format("{:08x}", hash >> 32);
}

} // namespace tapewalk::language
