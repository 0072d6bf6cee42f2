#pragma once

#include "engine/language/syntax/lexer.h"
#include "engine/language/syntax/syntax.h"

#include <optional>

namespace tapewalk::language {

/// Recursive descent, by Python's grammar. Operators that bind to the left are read in a loop, so
/// only real nesting takes stack. Statements are in parser.cpp, expressions in
/// parser_expressions.cpp, and numbers and strings in parser_literals.cpp.
class Parser {
public:
    Parser(std::string_view text, Syntax& syntax, int tabWidth, std::stop_token stop);

    std::vector<Statement> file();
    std::size_t layout() const { return m_lexer.layout(); }

private:
    using Kind = Expression::Kind;
    using Expressions = std::vector<const Expression*>;

    /// Counts one level of nesting for as long as it lives.
    class Level {
    public:
        explicit Level(Parser& parser);
        Level(const Level&) = delete;
        Level& operator=(const Level&) = delete;
        ~Level() { --m_parser.m_depth; }

    private:
        Parser& m_parser;
    };

    Token take();
    bool accept(std::string_view spelling);
    void expect(std::string_view spelling);
    Symbol takeName(std::string_view what);
    [[noreturn]] void failExpecting(std::string_view expected) const;
    void checkDepth(int depth) const;
    void countParts(int parts);
    std::span<const Expression* const> stored(std::span<const Expression* const> expressions);
    /// An expression that runs from `first` to the token that was last taken.
    Expression* make(Kind kind, const Token& first, std::span<const Expression* const> operands);
    Expression* make(Kind kind, const Token& first,
                     std::initializer_list<const Expression*> operands = {});
    Statement finished(Statement statement, const Token& first);
    void declare(const Expression& target, Definition* owner);

    /// At the end of a block, for a variable that it is given.
    void markUnreadUpdate(Symbol variable, const Token& blockStart);
    void markUnreadUpdates(const Expression& target, const Token& blockStart);

    void line(std::vector<Statement>& into);
    void simpleStatements(std::vector<Statement>& into);
    Statement simpleStatement();
    Statement assignment();
    void imports(std::vector<Statement>& into);
    std::string dottedName();
    std::vector<Statement> block();
    Statement conditional();
    Statement loop();
    Statement within();
    Statement function();
    void parameters(Definition& definition, std::string_view closer);

    bool atExpression() const;
    /// One expression, or several with commas, which make a tuple.
    Expression* tupleOf(Expression* (Parser::*item)());
    Expression* item();
    Expression* target();
    Expression* expression();
    Expression* lambda();
    Expression* logical(Kind kind);
    Expression* negation();
    Expression* comparison();
    std::optional<Operator> takeComparison();
    Expression* binary(int level);
    Expression* factor();
    Expression* primary();
    Expression* call(const Token& first, const Expression* function);
    Expression* subscript();
    Expression* atom();
    Expression* name();
    Expression* brackets();
    Expression* dict();
    Expression* comprehension(const Token& first, const Expression* key, const Expression* result);

    Expression* number();
    Expression* strings();
    Expression* text(const Token& first, std::string_view contents);
    void formatPieces(const Token& token, Expressions& pieces);
    const Expression* formatField(const Token& token, Extent field);

    std::string_view m_text;
    Syntax& m_syntax;
    std::stop_token m_stop;
    Lexer m_lexer;
    Token m_token;
    Token m_previous;
    Definition* m_function = nullptr;
    /// How many loops of the present function are open.
    int m_loops = 0;
    struct Update {
        Expression* expression;
        int loops;
    };
    /// For each variable, the `+=` or the like that was the last to mention it.
    std::unordered_map<Symbol, Update> m_lastUpdates;
    int m_depth = 0;
    std::int64_t m_parts = 0;
};

} // namespace tapewalk::language
