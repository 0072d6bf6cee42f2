#pragma once

// The bytes of a `.tape` file, as lines and code points.

#include "engine/tensor/error.h"

#include <string_view>
#include <vector>

namespace tapewalk::language {

struct CodePoint {
    static constexpr char32_t invalid = 0x110000;

    char32_t value = 0;
    /// In bytes. 0 at the end of the text, and 1 for a byte that is not UTF-8.
    std::uint32_t size = 0;
};

CodePoint codePointAt(std::string_view text, std::size_t offset);
std::uint32_t codePointCount(std::string_view text);
/// A space of any width, a tab, or a byte-order mark.
bool isBlank(char32_t character);
std::string_view withoutLeadingBlanks(std::string_view text);
std::string_view trimmed(std::string_view text);

/// The bytes [begin, end) of a text.
struct Extent {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    std::string_view of(std::string_view text) const { return text.substr(begin, end - begin); }
};

struct Line {
    /// Without its ending: LF, CRLF or CR.
    Extent content;
    /// Where the next line begins.
    std::uint32_t next = 0;
};

/// The line that begins at `offset`.
Line lineAt(std::string_view text, std::uint32_t offset);
/// The ending of the first line, or LF.
std::string_view lineEnding(std::string_view text);

struct Replacement {
    Extent extent;
    std::string text;
};

/// One that lies within another is dropped. Insertions at one place keep their order.
std::string replaced(std::string_view text, std::vector<Replacement> replacements);
/// `text`, and then `line` as a line of its own.
std::string withLineAppended(std::string_view text, std::string_view line);
/// As a string literal of the language.
std::string quotedText(std::string_view text);

} // namespace tapewalk::language
