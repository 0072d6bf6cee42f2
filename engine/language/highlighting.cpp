#include "engine/language/highlighting.h"

#include "engine/language/library.h"
#include "engine/language/syntax/annotation_lines.h"
#include "engine/language/syntax/scanner.h"

#include <algorithm>

namespace tapewalk {
namespace {

using language::Token;

Highlight::Kind highlightOf(const Token& previous, const Token& token, const Token& next) {
    using Kind = Highlight::Kind;
    for (const std::string_view constant : {"pi", "inf", "nan", "True", "False", "None"})
        if (token.text == constant)
            return Kind::Number;
    switch (token.kind) {
    case Token::Kind::Name:
        if (previous.is("def"))
            return Kind::Definition;
        return next.is("(") && findFunction(token.text) ? Kind::Function : Kind::Name;
    case Token::Kind::Keyword:
        return Kind::Keyword;
    case Token::Kind::Number:
        return Kind::Number;
    case Token::Kind::String:
    case Token::Kind::UnclosedString:
        return Kind::String;
    case Token::Kind::Punctuation:
        return Kind::Operator;
    case Token::Kind::Comment:
        return previous.text.empty() && language::isAnnotationLine(token.text) ? Kind::Annotation
                                                                               : Kind::Comment;
    default:
        return Kind::Invalid;
    }
}

} // namespace

std::vector<Highlight> highlightLine(std::string_view line, int& state) {
    // The state is the quotation mark of an open docstring, which is opened again before the line.
    const std::uint32_t reopened = state > 0 ? 3 : 0;
    const std::string text = std::string(reopened, static_cast<char>(state)) += line;
    state = 0;
    std::vector<Highlight> highlights;
    language::Scanner scanner(text);
    for (Token previous, token = scanner.next(); token.kind != Token::Kind::End;) {
        const Token next = scanner.next();
        if (token.kind != Token::Kind::Newline && token.extent.end > reopened)
            highlights.push_back({highlightOf(previous, token, next),
                                  std::max(token.extent.begin, reopened) - reopened,
                                  token.extent.end - reopened});
        if (token.kind == Token::Kind::UnclosedString) {
            const std::string_view quotes =
                token.text.substr(token.text.find_first_not_of("rRfF"), 3);
            state = quotes == R"(""")" || quotes == "'''" ? quotes[0] : 0;
        }
        previous = token;
        token = next;
    }
    return highlights;
}

} // namespace tapewalk
