#pragma once

#include "engine/language/syntax/syntax.h"

#include <set>

namespace tapewalk::language {

/// A parsed text, as an editor needs it: what each top-level statement holds, reads and assigns.
class Outline {
public:
    struct Part {
        const Statement* statement = nullptr;
        /// All that lies within it, function bodies included.
        std::vector<const Expression*> expressions;
        /// The names in it that mean top-level variables, or functions of the library.
        std::vector<const Expression*> names;
        /// Those of them that it assigns, or changes through a method or an index.
        std::vector<const Expression*> assigned;
    };

    /// The text must outlive it. Throws Error.
    explicit Outline(std::string_view text);

    std::string_view text() const { return m_text; }
    const Syntax& syntax() const { return *m_syntax; }
    const std::vector<Part>& parts() const { return m_parts; }
    /// Null if the place lies in no statement.
    const Part* partAt(SourceSpan place) const;
    /// The outermost expression of exactly that place, or null.
    const Expression* expressionAt(SourceSpan place) const;
    /// Whether any variable, parameter or function of the text is spelled so.
    bool uses(std::string_view name) const { return m_spellings.contains(name); }
    /// The last word of what a call calls: "tensor" for torch.tensor(…). Empty for anything else.
    std::string_view calleeOf(const Expression& call) const;
    /// Whether it calls `output` or `backward`.
    bool namesOutput(const Part& part) const;
    /// Whether a dotted name begins with a library's prefix, and not with a variable.
    bool isPrefixed(const Expression& dotted) const;

    /// The whole lines of a part and of the parts that share a line with it.
    Extent linesOf(const Part& part) const;
    /// A new top-level line before or after those lines. After null, it goes last.
    Replacement lineBefore(const Part& part, std::string_view code) const;
    Replacement lineAfter(const Part* part, std::string_view code) const;
    /// Takes the statement out, and its line too unless something else is in it.
    Replacement removal(const Part& part) const;
    /// The text with `reader`, and whatever must follow it, moved to below `source`, which lies
    /// further down. Throws if `source` itself would have to move.
    std::string movedBelow(const Part& reader, const Part& source) const;

private:
    std::uint32_t lineStart(std::uint32_t offset) const;
    std::string indentedAs(const Part& part, std::string_view code) const;
    /// With what the functions that it names read.
    std::set<Symbol> readsOf(const Part& part) const;

    std::string_view m_text;
    std::unique_ptr<Syntax> m_syntax;
    std::vector<Part> m_parts;
    std::set<std::string_view> m_spellings;
    /// For each top-level name, the parts that assign it.
    std::unordered_multimap<Symbol, const Part*> m_assigners;
};

/// The bytes to take out of a comma-separated list for one item to go.
Extent itemWithComma(std::span<const Expression* const> items, std::size_t item);

} // namespace tapewalk::language
