#include "engine/language/syntax/parser.h"

#include "engine/language/library.h"
#include "engine/language/syntax/messages.h"

#include <algorithm>
#include <utility>

namespace tapewalk::language {
namespace {

std::string describeToken(const Token& token) {
    if (token.kind == Token::Kind::Newline || token.kind == Token::Kind::End)
        return "the end of the line";
    if (token.kind == Token::Kind::Indent || token.kind == Token::Kind::Dedent)
        return "a change of indentation";
    return token.kind == Token::Kind::String ? "a string" : fmt::format("'{}'", token.text);
}

/// `line` runs up to the second token.
std::string adviceOnNeighbours(std::string_view line, const Token& first, const Token& second) {
    if (line.find("//") != std::string_view::npos)
        return "a comment begins with '#'";
    if (first.kind == Token::Kind::Number && trimmed(line) == first.text && line.ends_with(' '))
        return "leave out the numbers of pasted lines";
    if (first.kind == Token::Kind::Number && second.kind == Token::Kind::Number)
        return "put a comma between two numbers, and no space within one";
    if (findFunction(first.text))
        return fmt::format("a call needs brackets: {}({})", first.text, second.text);
    return fmt::format("a product needs its sign, as in {} * {}, and a list its commas", first.text,
                       second.text);
}

/// For habits from other languages. Empty if the two tokens show none.
std::string_view adviceOnPair(const Token& first, const Token& second) {
    if (first.is("lambda") && second.is("="))
        return "'lambda' is a keyword, so call the variable λ or lam";
    if (first.is("else") && second.is("if"))
        return "write elif";
    if (first.is(":") && second.is("="))
        return "to assign, write =";
    if (first.is(".") && (second.is("*") || second.is("/") || second.is("**")))
        return "operators work element by element without the dot";
    if (first.is("&") && second.is("&"))
        return "write 'and'";
    if (first.is("]") && second.is(";"))
        return "rows are written [[1, 2], [3, 4]]";
    if (second.kind == Token::Kind::Newline && (first.is("+") || first.is("-") || first.is("*")))
        return adviceOnTwoLines;
    return {};
}

} // namespace

Parser::Level::Level(Parser& parser) : m_parser(parser) {
    parser.checkDepth(parser.m_depth++);
}

Parser::Parser(std::string_view text, Syntax& syntax, int tabWidth, std::stop_token stop)
    : m_text(text), m_syntax(syntax), m_stop(std::move(stop)),
      m_lexer(text, Scanner(text), tabWidth), m_token(m_lexer.next()) {}

Token Parser::take() {
    const Token token = std::exchange(m_token, m_lexer.next());
    if (token.kind < Token::Kind::Newline)
        m_previous = token;
    return token;
}

bool Parser::accept(std::string_view spelling) {
    if (!m_token.is(spelling))
        return false;
    take();
    return true;
}

void Parser::expect(std::string_view spelling) {
    if (!accept(spelling))
        failExpecting(fmt::format("'{}'", spelling));
}

Symbol Parser::takeName(std::string_view what) {
    if (m_token.kind != Token::Kind::Name)
        failExpecting(what);
    return m_syntax.intern(take().text);
}

void Parser::failExpecting(std::string_view expected) const {
    const bool sameLine = m_token.place.line == m_previous.place.endLine;
    // A fault within a bracket of an earlier line is the bracket's, if nothing ever closes it.
    if (const Token* bracket = m_lexer.openBracket();
        bracket && bracket->place.line < m_previous.place.line + !sameLine)
        for (Lexer rest = m_lexer; rest.openBracket();)
            rest.next();
    const auto isValue = [](const Token& token) {
        return token.kind == Token::Kind::Name || token.kind == Token::Kind::Number;
    };
    const std::string_view before = m_text.substr(0, m_token.extent.begin);
    if (sameLine && isValue(m_token) && (isValue(m_previous) || m_previous.is(")")))
        failAt(m_token.place, "found '{}' straight after '{}'; {}", m_token.text, m_previous.text,
               adviceOnNeighbours(before.substr(before.find_last_of("\r\n") + 1), m_previous,
                                  m_token));
    const std::string_view advice = m_token.is("=") && expected == "':'"
                                        ? "to compare, write =="
                                        : adviceOnPair(m_previous, m_token);
    failAt(m_token.place, "found {}, and expected {}{}{}", describeToken(m_token), expected,
           advice.empty() ? "" : "; ", advice);
}

void Parser::checkDepth(int depth) const {
    if (depth > maxNesting)
        failAt(m_token.place, "this is nested past the limit of {} levels", maxNesting);
}

void Parser::countParts(int parts) {
    m_parts += parts;
    if (m_parts > maxSteps)
        failAt(m_token.place, "reading the text takes more than the limit of {} steps", maxSteps);
    throwIfStopped(m_stop);
}

std::span<const Expression* const> Parser::stored(std::span<const Expression* const> expressions) {
    if (expressions.empty())
        return {};
    auto* copy = std::pmr::polymorphic_allocator<const Expression*>(&m_syntax.memory)
                     .allocate(expressions.size());
    std::ranges::copy(expressions, copy);
    return {copy, expressions.size()};
}

Expression* Parser::make(Kind kind, const Token& first,
                         std::span<const Expression* const> operands) {
    countParts(1);
    auto* expression = std::pmr::polymorphic_allocator<>(&m_syntax.memory).new_object<Expression>();
    expression->kind = kind;
    expression->place = {first.place.line, first.place.column, m_previous.place.endLine,
                         m_previous.place.endColumn};
    expression->extent = {first.extent.begin, m_previous.extent.end};
    expression->operands = stored(operands);
    return expression;
}

Expression* Parser::make(Kind kind, const Token& first,
                         std::initializer_list<const Expression*> operands) {
    return make(kind, first, std::span(operands.begin(), operands.size()));
}

} // namespace tapewalk::language
