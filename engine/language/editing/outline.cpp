#include "engine/language/editing/outline.h"

#include "engine/language/syntax/lexer.h"
#include "engine/language/syntax/messages.h"

#include <algorithm>

namespace tapewalk::language {
namespace {

/// Fills a Part. It takes stack only for what the parser has bounded: blocks and functions.
class PartWalker {
public:
    PartWalker(const Syntax& syntax, Outline::Part& part) : m_syntax(syntax), m_part(part) {}

    void walk(const Statement& statement) {
        for (const Expression* target : statement.targets) {
            noteAssigned(*target);
            if (statement.kind != Statement::Kind::Augment)
                walk(target);
        }
        const Expression* value = statement.value;
        if (statement.kind == Statement::Kind::Expression &&
            value->kind == Expression::Kind::Call &&
            (*value)[0].kind == Expression::Kind::Attribute &&
            m_syntax.spelling((*value)[0]) != "backward")
            noteAssigned((*value)[0]);
        walk(value);
        for (const Statement& inner : statement.body)
            walk(inner);
    }

private:
    bool isGlobal(const Expression& name) const {
        return name.kind == Expression::Kind::Name &&
               std::ranges::none_of(m_scopes, [&](const Definition* scope) {
                   return scope->variables.contains(name.symbol);
               });
    }

    void noteAssigned(const Expression& target) {
        if (isGlobal(target))
            m_part.assigned.push_back(&target);
        else if (target.kind == Expression::Kind::Subscript ||
                 target.kind == Expression::Kind::Attribute)
            noteAssigned(target[0]);
        else if (target.kind >= Expression::Kind::Starred)
            for (const Expression* item : target.operands)
                noteAssigned(*item);
    }

    void walk(const Expression* root) {
        for (std::vector<const Expression*> due(root ? 1 : 0, root); !due.empty();) {
            const Expression& next = *due.back();
            due.pop_back();
            m_part.expressions.push_back(&next);
            if (isGlobal(next))
                m_part.names.push_back(&next);
            if (next.kind == Expression::Kind::Lambda ||
                next.kind == Expression::Kind::Comprehension)
                walk(*next.definition);
            if (next.kind != Expression::Kind::Chain) {
                due.insert(due.end(), next.operands.rbegin(), next.operands.rend());
                continue;
            }
            for (const Expression* link : next.operands)
                due.push_back(link->operands[1]);
            due.push_back(next[0].operands[0]);
        }
    }

    void walk(const Definition& definition) {
        for (const Definition::Parameter& parameter : definition.parameters)
            walk(parameter.fallback);
        if (!definition.clauses.empty())
            walk(definition.clauses[0].value);
        m_scopes.push_back(&definition);
        for (const Definition::Clause& clause : definition.clauses) {
            walk(clause.target);
            walk(&clause == definition.clauses.data() ? nullptr : clause.value);
        }
        walk(definition.key);
        walk(definition.result);
        for (const Statement& statement : definition.body)
            walk(statement);
        m_scopes.pop_back();
    }

    const Syntax& m_syntax;
    Outline::Part& m_part;
    std::vector<const Definition*> m_scopes;
};

bool shareAny(const std::set<Symbol>& few, const std::set<Symbol>& many) {
    return std::ranges::any_of(few, [&](Symbol symbol) { return many.contains(symbol); });
}

} // namespace

Outline::Outline(std::string_view text) : m_text(text) {
    checkText(text);
    m_syntax = parse(text);
    m_parts.reserve(m_syntax->statements.size());
    for (const Statement& statement : m_syntax->statements) {
        Part& part = m_parts.emplace_back(Part{&statement});
        PartWalker(*m_syntax, part).walk(statement);
        for (const Expression* name : part.names)
            m_spellings.insert(m_syntax->spelling(*name));
        for (const Expression* name : part.assigned)
            m_assigners.emplace(name->symbol, &part);
    }
    for (const Definition& definition : m_syntax->definitions)
        for (const auto& [symbol, position] : definition.variables)
            m_spellings.insert(m_syntax->spellings[symbol]);
}

const Outline::Part* Outline::partAt(SourceSpan place) const {
    const auto found = std::ranges::upper_bound(
        m_parts, std::pair(place.line, place.column), {}, [](const Part& part) {
            return std::pair(part.statement->place.endLine, part.statement->place.endColumn);
        });
    return place.inDocument() && found != m_parts.end() &&
                   found->statement->place.line <= place.line
               ? &*found
               : nullptr;
}

const Expression* Outline::expressionAt(SourceSpan place) const {
    const Part* part = partAt(place);
    if (!part)
        return nullptr;
    const auto found = std::ranges::find(part->expressions, place, &Expression::place);
    return found == part->expressions.end() ? nullptr : *found;
}

std::string_view Outline::calleeOf(const Expression& call) const {
    const bool named =
        call.kind == Expression::Kind::Call &&
        (call[0].kind == Expression::Kind::Name || call[0].kind == Expression::Kind::Attribute);
    return named ? std::string_view(m_syntax->spelling(call[0])) : "";
}

bool Outline::namesOutput(const Part& part) const {
    return std::ranges::any_of(part.expressions, [&](const Expression* each) {
        return calleeOf(*each) == "output" || calleeOf(*each) == "backward";
    });
}

bool Outline::isPrefixed(const Expression& dotted) const {
    const Expression* root = &dotted;
    while (root->kind == Expression::Kind::Attribute)
        root = root->operands[0];
    if (root->kind != Expression::Kind::Name)
        return false;
    const auto [first, last] = m_assigners.equal_range(root->symbol);
    return std::none_of(first, last, [](const auto& assigner) {
        const Statement::Kind kind = assigner.second->statement->kind;
        return kind != Statement::Kind::Import && kind != Statement::Kind::Expression;
    });
}

std::uint32_t Outline::lineStart(std::uint32_t offset) const {
    const std::size_t ending = m_text.substr(0, offset).find_last_of("\r\n");
    return ending != std::string_view::npos     ? ending + 1
           : m_text.starts_with("\xEF\xBB\xBF") ? 3
                                                : 0;
}

Extent Outline::linesOf(const Part& part) const {
    const Part *first = &part, *last = &part;
    while (first != &m_parts.front() &&
           first[-1].statement->place.endLine >= first->statement->place.line)
        --first;
    while (last != &m_parts.back() &&
           last[1].statement->place.line <= last->statement->place.endLine)
        ++last;
    return {lineStart(first->statement->extent.begin),
            lineAt(m_text, last->statement->extent.end).next};
}

std::string Outline::indentedAs(const Part& part, std::string_view code) const {
    const std::string_view lines = linesOf(part).of(m_text);
    return fmt::format("{}{}", lines.substr(0, lines.size() - withoutLeadingBlanks(lines).size()),
                       code);
}

Replacement Outline::lineBefore(const Part& part, std::string_view code) const {
    const std::uint32_t at = linesOf(part).begin;
    return {{at, at}, indentedAs(part, code) += lineEnding(m_text)};
}

Replacement Outline::lineAfter(const Part* part, std::string_view code) const {
    const auto at = static_cast<std::uint32_t>(part ? linesOf(*part).end : m_text.size());
    const bool ended = at == 0 || m_text[at - 1] == '\n' || m_text[at - 1] == '\r';
    return {{at, at},
            fmt::format("{}{}{}", ended ? "" : lineEnding(m_text),
                        part ? indentedAs(*part, code) : code, lineEnding(m_text))};
}

Replacement Outline::removal(const Part& part) const {
    const Extent lines = linesOf(part), own = part.statement->extent;
    if (&part != &m_parts.back() && (&part)[1].statement->extent.begin < lines.end)
        return {{own.begin, (&part)[1].statement->extent.begin}, ""};
    if (&part != &m_parts.front() && (&part)[-1].statement->extent.end > lines.begin)
        return {own, ""};
    const std::size_t comment = Extent{own.end, lines.end}.of(m_text).find('#');
    return {comment == std::string_view::npos
                ? lines
                : Extent{own.begin, static_cast<std::uint32_t>(own.end + comment)},
            ""};
}

std::set<Symbol> Outline::readsOf(const Part& part) const {
    std::set<Symbol> reads;
    for (std::vector<const Part*> due{&part}; !due.empty();) {
        const Part& next = *due.back();
        due.pop_back();
        for (const Expression* name : next.names) {
            if (!reads.insert(name->symbol).second)
                continue;
            for (auto [entry, end] = m_assigners.equal_range(name->symbol); entry != end; ++entry)
                if (std::ranges::count(entry->second->expressions, Expression::Kind::Lambda,
                                       &Expression::kind) > 0)
                    due.push_back(entry->second);
        }
    }
    return reads;
}

std::string Outline::movedBelow(const Part& reader, const Part& source) const {
    std::set<Symbol> movedReads, movedWrites;
    std::vector<Replacement> changes;
    std::string moved;
    // Outputs keep their order, since the first is differentiated.
    bool movedOutput = false;
    for (const Part* part = &reader; part <= &source; ++part) {
        const std::set<Symbol> reads = readsOf(*part);
        std::set<Symbol> writes;
        for (const Expression* name : part->assigned)
            writes.insert(name->symbol);
        const Extent lines = linesOf(*part);
        const bool sharesLine = !changes.empty() && changes.back().extent.begin == lines.begin;
        if (part != &reader && !sharesLine && !shareAny(reads, movedWrites) &&
            !(movedOutput && namesOutput(*part)) &&
            (part == &source || !shareAny(writes, movedReads)))
            continue;
        if (part == &source)
            failAt(reader.statement->place,
                   "this line would have to come both before and after line {}; make the change in "
                   "the text",
                   source.statement->place.line);
        movedOutput = movedOutput || namesOutput(*part);
        movedReads.insert(reads.begin(), reads.end());
        movedWrites.insert(writes.begin(), writes.end());
        if (!sharesLine) {
            moved += lines.of(m_text);
            changes.push_back({lines, ""});
        }
    }
    const std::uint32_t end = linesOf(source).end;
    const bool ended = m_text[end - 1] == '\n' || m_text[end - 1] == '\r';
    changes.push_back({{end, end}, fmt::format("{}{}", ended ? "" : lineEnding(m_text), moved)});
    return replaced(m_text, std::move(changes));
}

Extent itemWithComma(std::span<const Expression* const> items, std::size_t item) {
    if (item + 1 < items.size())
        return {items[item]->extent.begin, items[item + 1]->extent.begin};
    return {items[item - 1]->extent.end, items[item]->extent.end};
}

} // namespace tapewalk::language
