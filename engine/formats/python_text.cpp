#include "engine/formats/python_text.h"

#include <fmt/format.h>

namespace tapewalk {

std::string pythonString(std::string_view text) {
    std::string literal = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\')
            literal += {'\\', c};
        else if (c == '\n')
            literal += "\\n";
        else if (static_cast<unsigned char>(c) < ' ')
            literal += fmt::format("\\x{:02x}", static_cast<int>(c));
        else
            literal += c;
    }
    return literal + '"';
}

Identifiers::Identifiers(std::set<std::string> reserved) : m_taken(std::move(reserved)) {
    m_taken.insert({"False",  "None",   "True",    "and",      "as",       "assert", "async",
                    "await",  "break",  "class",   "continue", "def",      "del",    "elif",
                    "else",   "except", "finally", "for",      "from",     "global", "if",
                    "import", "in",     "is",      "lambda",   "nonlocal", "not",    "or",
                    "pass",   "raise",  "return",  "try",      "while",    "with",   "yield"});
}

std::string Identifiers::operator()(std::string_view name) {
    std::string stem;
    for (const char c : name) {
        if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9'))
            stem += c;
        else if (!stem.empty() && stem.back() != '_')
            stem += '_';
    }
    if (stem.empty() || stem.front() <= '9')
        stem.insert(0, "v");
    std::string identifier = stem;
    while (!m_taken.insert(identifier).second)
        identifier = fmt::format("{}_{}", stem, ++m_lastSuffix[stem] + 1);
    return identifier;
}

} // namespace tapewalk
