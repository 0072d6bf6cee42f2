#include "engine/language/syntax/scanner.h"

#include <algorithm>

namespace tapewalk::language {
namespace {

// Sorted. Those that the language lacks are here too, so that they are refused by name.
constexpr std::string_view keywordList[] = {
    "False",    "None",   "True",   "and",  "as",     "assert",   "break", "class",
    "continue", "def",    "del",    "elif", "else",   "for",      "from",  "global",
    "if",       "import", "in",     "is",   "lambda", "nonlocal", "not",   "or",
    "pass",     "raise",  "return", "try",  "while",  "with",     "yield"};

// Longer ones first.
constexpr std::string_view longPunctuation[] = {
    "**=", "//=", "...", "**", "//", "==", "!=", "<=", ">=",
    "->",  "+=",  "-=",  "*=", "/=", "%=", "@=", "&=", "|="};
constexpr std::string_view shortPunctuation = "+-*/%@&|~<>=()[]{},:;.\\";

/// What slides and word processors put in the place of plain operators.
constexpr std::pair<char32_t, std::string_view> typesetPunctuation[] = {
    {U'^', "**"}, {U'−', "-"},  {U'–', "-"},  {U'—', "-"},  {U'‐', "-"},
    {U'‑', "-"},  {U'×', "*"},  {U'·', "*"},  {U'⋅', "*"},  {U'∗', "*"},
    {U'÷', "/"},  {U'≤', "<="}, {U'≥', ">="}, {U'≠', "!="}, {U'…', "..."}};

bool isDigit(char32_t character) {
    return character >= '0' && character <= '9';
}

bool isNameCharacter(char32_t c) {
    if (c < 0x80)
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || isDigit(c);
    if (c < 0x100)
        return c == U'µ' || (c >= 0xC0 && c != U'×' && c != U'÷');
    const bool subscript = c >= 0x2080 && c <= 0x209C, letterlike = c >= 0x2100 && c <= 0x214F;
    if (subscript || letterlike || c == U'∂' || c == U'∇' || c == U'′' || c == 0x200C ||
        c == 0x200D)
        return true;
    const bool symbol = (c >= 0x2000 && c <= 0x2BFF) || (c >= 0x3000 && c <= 0x3003) ||
                        (c >= 0xFE30 && c <= 0xFF20) || (c >= 0xFFF0 && c <= 0xFFFF);
    return !symbol && c != CodePoint::invalid;
}

bool isDoubleQuote(char32_t c) {
    return c == '"' || c == U'“' || c == U'”' || c == U'„';
}

bool isQuote(char32_t c) {
    return isDoubleQuote(c) || c == '\'' || c == U'‘' || c == U'’';
}

bool isLineEnd(char32_t character) {
    return character == '\n' || character == '\r';
}

bool isTripleQuoted(std::string_view text) {
    return text.starts_with(R"(""")") || text.starts_with("'''");
}

} // namespace

StringParts::StringParts(std::string_view token) {
    const auto prefix = static_cast<std::uint32_t>(token.find_first_not_of("rRfF"));
    raw = token.find_first_of("rR") < prefix;
    formatted = token.find_first_of("fF") < prefix;
    const bool triple = isTripleQuoted(token.substr(prefix));
    const std::uint32_t closer = triple || static_cast<unsigned char>(token.back()) >= 0x80 ? 3 : 1;
    body = {prefix + (triple ? 3 : codePointAt(token, prefix).size),
            static_cast<std::uint32_t>(token.size()) - closer};
}

std::span<const std::string_view> keywords() {
    return keywordList;
}

bool isName(std::string_view text) {
    const Token token = Scanner(text).next();
    return token.kind == Token::Kind::Name && token.text == text;
}

char32_t Scanner::peek(std::uint32_t bytesAhead) const {
    const std::size_t offset = m_offset + bytesAhead;
    if (offset < m_text.size() && static_cast<unsigned char>(m_text[offset]) < 0x80)
        return static_cast<unsigned char>(m_text[offset]);
    return codePointAt(m_text, offset).value;
}

bool Scanner::startsWith(std::string_view text) const {
    return m_text.substr(m_offset).starts_with(text);
}

void Scanner::advance() {
    const char32_t character = peek();
    m_offset += character < 0x80 ? m_offset < m_text.size() : codePointAt(m_text, m_offset).size;
    if (character == '\r' && peek() == '\n')
        ++m_offset;
    if (isLineEnd(character)) {
        ++m_line;
        m_column = 1;
    } else if (character != 0xFEFF || m_offset != 3) {
        ++m_column;
    }
}

void Scanner::skipLine() {
    while (m_offset < m_text.size() && !isLineEnd(peek()))
        advance();
}

Token Scanner::next() {
    while (isBlank(peek()))
        advance();
    Token token{.extent = {m_offset}, .place = {m_line, m_column}};
    token.kind = scan(token.text);
    token.extent.end = m_offset;
    const bool pointLike = token.kind == Token::Kind::Newline || token.kind == Token::Kind::End;
    token.place.endLine = pointLike ? token.place.line : m_line;
    token.place.endColumn = pointLike ? token.place.column + 1 : m_column;
    if (token.text.empty())
        token.text = token.extent.of(m_text);
    return token;
}

Token::Kind Scanner::scan(std::string_view& spelling) {
    if (m_offset >= m_text.size())
        return Token::Kind::End;
    const char32_t first = peek();
    if (isLineEnd(first)) {
        advance();
        return Token::Kind::Newline;
    }
    if (first == '#') {
        skipLine();
        return Token::Kind::Comment;
    }
    if (isDigit(first) || (first == '.' && isDigit(peek(1))))
        return scanNumber();
    if (isNameCharacter(first))
        return scanWord();
    return isQuote(first) ? scanString() : scanPunctuation(spelling);
}

Token::Kind Scanner::scanWord() {
    const std::uint32_t begin = m_offset;
    while (isNameCharacter(peek()))
        advance();
    const std::string_view word = Extent{begin, m_offset}.of(m_text);
    if (word.size() <= 2 && isQuote(peek()) && word.find_first_not_of("rRfF") == word.npos)
        return scanString();
    const bool keyword = word.size() > 1 && std::ranges::binary_search(keywordList, word);
    return keyword ? Token::Kind::Keyword : Token::Kind::Name;
}

Token::Kind Scanner::scanNumber() {
    const auto digits = [this] {
        while (isDigit(peek()) || (peek() == '_' && isDigit(peek(1))))
            advance();
    };
    digits();
    if (peek() == '.') {
        advance();
        digits();
    }
    if (peek() == 'e' || peek() == 'E') {
        const std::uint32_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : peek(1) == U'−' ? 3 : 0;
        if (isDigit(peek(1 + sign))) {
            advance();
            advance();
            digits();
        }
    }
    return Token::Kind::Number;
}

Token::Kind Scanner::scanString() {
    const char32_t opener = peek();
    const bool triple = isTripleQuoted(m_text.substr(m_offset));
    const std::string_view quotes = m_text.substr(m_offset, 3);
    const auto atCloser = [&] {
        if (triple)
            return startsWith(quotes);
        return opener < 0x80 ? peek() == opener
                             : isQuote(peek()) && isDoubleQuote(peek()) == isDoubleQuote(opener);
    };
    const auto skipQuotes = [&] {
        for (int i = 0; i < (triple ? 3 : 1); ++i)
            advance();
    };
    for (skipQuotes(); !atCloser(); advance()) {
        if (m_offset >= m_text.size() || (!triple && isLineEnd(peek())))
            return Token::Kind::UnclosedString;
        if (peek() == '\\')
            advance();
    }
    skipQuotes();
    return Token::Kind::String;
}

Token::Kind Scanner::scanPunctuation(std::string_view& spelling) {
    const char32_t first = peek(), second = peek(1);
    if (second == '=' || second == '>' || second == first)
        for (const std::string_view candidate : longPunctuation)
            if (startsWith(candidate)) {
                m_offset += candidate.size();
                m_column += candidate.size();
                return Token::Kind::Punctuation;
            }
    advance();
    if (first < 0x80 && shortPunctuation.find(static_cast<char>(first)) != std::string_view::npos)
        return Token::Kind::Punctuation;
    for (const auto& [typeset, plain] : typesetPunctuation)
        if (first == typeset) {
            spelling = plain;
            if (peek() == '=' && (plain == "-" || plain == "*")) {
                advance();
                spelling = plain == "-" ? "-=" : "*=";
            }
            return Token::Kind::Punctuation;
        }
    return Token::Kind::Invalid;
}

} // namespace tapewalk::language
