#include "app/diagnostics.h"

#include "engine/formats/files.h"
#include "engine/language/encoding.h"
#include "engine/language/syntax/source_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk::app {
namespace {

/// The line and a row of marks under the place, both cut to a width that a terminal can show.
std::string excerpt(std::string_view line, SourceSpan place) {
    constexpr std::uint32_t margin = 80;
    const std::uint32_t first = place.column > margin ? place.column - margin : 1;
    const std::uint32_t end = place.endLine == place.line
                                  ? std::max(place.endColumn, place.column + 1)
                                  : place.column + 1;
    std::string shown, marks;
    for (std::uint32_t column = 1; !line.empty() && column < first + 2 * margin; ++column) {
        const auto [character, size] = language::codePointAt(line, 0);
        if (column >= first) {
            shown += character == language::CodePoint::invalid ? "?"
                     : character < ' '                         ? " "
                                                               : line.substr(0, size);
            if (column < end)
                marks += column < place.column ? ' ' : '^';
        }
        line.remove_prefix(size);
    }
    return fmt::format("    {}\n    {}{}\n", shown, marks, marks.ends_with('^') ? "" : "^");
}

} // namespace

void Diagnostics::print(std::string_view severity, const Error& error) {
    const SourceSpan place = error.place();
    if (!place)
        return fmt::print(stderr, "{}: {}: {}\n", m_file, severity, error.what());
    const std::string_view source = line(place.line);
    fmt::print(stderr, "{}:{}:{}: {}: {}\n{}", m_file, place.line, place.column, severity,
               error.what(), source.empty() ? "" : excerpt(source, place));
}

std::string_view Diagnostics::line(std::uint32_t number) try {
    if (m_lineStarts.empty()) {
        m_text = readTextFile(pathFromUtf8(m_file));
        m_lineStarts.push_back(0);
    }
    while (m_lineStarts.size() < number)
        m_lineStarts.push_back(language::lineAt(m_text, m_lineStarts.back()).next);
    return language::lineAt(m_text, m_lineStarts[number - 1]).content.of(m_text);
} catch (const Error&) {
    return {};
}

} // namespace tapewalk::app
