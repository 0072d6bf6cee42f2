#include "app/diagnostics.h"

#include "engine/formats/file_cache.h"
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
    if (place.column == 0)
        return fmt::format("    {}\n", shown);
    return fmt::format("    {}\n    {}{}\n", shown, marks, marks.ends_with('^') ? "" : "^");
}

} // namespace

std::string fileOf(SourceSpan place, const std::string& document) {
    return place.file ? std::string(place.file.name()) : document;
}

std::string positionOf(SourceSpan place, const std::string& document) {
    std::string position = fileOf(place, document);
    for (const std::uint32_t number : {place.line, place.column})
        if (number != 0)
            position += fmt::format(":{}", number);
    return position;
}

void Diagnostics::print(std::string_view severity, const Error& error) {
    const SourceSpan place = error.place();
    const std::string source = place ? line(place) : "";
    fmt::print(stderr, "{}: {}: {}\n{}", positionOf(place, m_file), severity, error.what(),
               source.empty() ? "" : excerpt(source, place));
}

std::string Diagnostics::line(SourceSpan place) try {
    if (place.file)
        return isModelFile(pathFromUtf8(m_file))
                   ? std::string(loadedFiles().model(pathFromUtf8(m_file))->sourceLine(place))
                   : "";
    if (m_lineStarts.empty()) {
        m_text = readTextFile(pathFromUtf8(m_file));
        m_lineStarts.push_back(0);
    }
    while (m_lineStarts.size() < place.line)
        m_lineStarts.push_back(language::lineAt(m_text, m_lineStarts.back()).next);
    return std::string(language::lineAt(m_text, m_lineStarts[place.line - 1]).content.of(m_text));
} catch (const Error&) {
    return {};
}

} // namespace tapewalk::app
