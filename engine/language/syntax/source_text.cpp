#include "engine/language/syntax/source_text.h"

#include <algorithm>

namespace tapewalk::language {

CodePoint codePointAt(std::string_view text, std::size_t offset) {
    if (offset >= text.size())
        return {};
    const auto lead = static_cast<unsigned char>(text[offset]);
    if (lead < 0x80)
        return {lead, 1};
    const std::uint32_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC2 || lead > 0xF4 || offset + size > text.size())
        return {CodePoint::invalid, 1};
    char32_t value = lead & (0x7F >> size);
    for (std::uint32_t i = 1; i < size; ++i) {
        const auto byte = static_cast<unsigned char>(text[offset + i]);
        if ((byte & 0xC0) != 0x80)
            return {CodePoint::invalid, 1};
        value = value << 6 | (byte & 0x3F);
    }
    constexpr char32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (value < least[size] || value >= CodePoint::invalid || (value >= 0xD800 && value < 0xE000))
        return {CodePoint::invalid, 1};
    return {value, size};
}

std::uint32_t codePointCount(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

bool isBlank(char32_t character) {
    if (character < 0x80)
        return character == ' ' || character == '\t' || character == '\f';
    return character == 0xA0 || (character >= 0x2000 && character <= 0x200B) ||
           character == 0x202F || character == 0x205F || character == 0x2060 ||
           character == 0x3000 || character == 0xFEFF;
}

std::string_view withoutLeadingBlanks(std::string_view text) {
    for (CodePoint next = codePointAt(text, 0); isBlank(next.value); next = codePointAt(text, 0))
        text.remove_prefix(next.size);
    return text;
}

std::string_view trimmed(std::string_view text) {
    text = withoutLeadingBlanks(text);
    std::size_t end = 0;
    for (std::size_t offset = 0; offset < text.size();) {
        const CodePoint next = codePointAt(text, offset);
        offset += next.size;
        if (!isBlank(next.value))
            end = offset;
    }
    return text.substr(0, end);
}

Line lineAt(std::string_view text, std::uint32_t offset) {
    std::uint32_t end = offset;
    while (end < text.size() && text[end] != '\n' && text[end] != '\r')
        ++end;
    const std::uint32_t ending = text.substr(end).starts_with("\r\n") ? 2 : end < text.size();
    return {{offset, end}, end + ending};
}

std::string_view lineEnding(std::string_view text) {
    const Line first = lineAt(text, 0);
    return first.next > first.content.end ? Extent{first.content.end, first.next}.of(text) : "\n";
}

std::string replaced(std::string_view text, std::vector<Replacement> replacements) {
    std::ranges::stable_sort(replacements, {}, [](const Replacement& replacement) {
        const auto [begin, end] = replacement.extent;
        return std::pair(begin, begin == end ? 0 : UINT32_MAX - end);
    });
    std::string result;
    std::uint32_t done = 0;
    for (const Replacement& replacement : replacements) {
        if (replacement.extent.begin < done)
            continue;
        result += Extent{done, replacement.extent.begin}.of(text);
        result += replacement.text;
        done = replacement.extent.end;
    }
    return result += text.substr(done);
}

std::string withLineAppended(std::string_view text, std::string_view line) {
    std::string result(text);
    if (!text.empty() && !text.ends_with('\n') && !text.ends_with('\r'))
        result += lineEnding(text);
    return (result += line) += lineEnding(text);
}

std::string quotedText(std::string_view text) {
    std::string result = "\"";
    for (const char byte : text) {
        if (byte == '"' || byte == '\\' || byte == '\n' || byte == '\r')
            result += '\\';
        result += byte == '\n' ? 'n' : byte == '\r' ? 'r' : byte;
    }
    return result += '"';
}

} // namespace tapewalk::language
