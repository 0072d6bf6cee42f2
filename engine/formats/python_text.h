#pragma once

// Any text as a piece of Python, or of a `.tape` file, that means nothing but that text.

#include <map>
#include <set>
#include <string>

namespace tapewalk {

/// A string literal, in double quotes and on one line.
std::string pythonString(std::string_view text);

/// Hands out ASCII identifiers that resemble the names asked for. No two are the same, and none is
/// a keyword or one of `reserved`.
class Identifiers {
public:
    explicit Identifiers(std::set<std::string> reserved);

    std::string operator()(std::string_view name);

private:
    std::set<std::string> m_taken;
    std::map<std::string, int> m_lastSuffix;
};

} // namespace tapewalk
