#include "engine/language/encoding.h"

#include "engine/formats/files.h"
#include "engine/language/reader.h"
#include "engine/language/syntax/lexer.h"

#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>

#include <bit>

namespace tapewalk {
namespace {

constexpr std::string_view utf8Mark = "\xEF\xBB\xBF";

template <typename Unit>
std::string utf8From(std::string_view bytes, std::endian order) {
    const auto damaged = [] {
        return Error(fmt::format("this file begins as UTF-{} text, but is damaged or cut short",
                                 8 * sizeof(Unit)));
    };
    if (bytes.size() % sizeof(Unit) != 0)
        throw damaged();
    std::basic_string<Unit> units(bytes.size() / sizeof(Unit), 0);
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        const std::size_t place = (order == std::endian::little ? i : ~i) % sizeof(Unit);
        units[i / sizeof(Unit)] |= Unit{static_cast<unsigned char>(bytes[i])} << 8 * place;
    }
    try {
        return boost::locale::conv::utf_to_utf<char>(units, boost::locale::conv::stop);
    } catch (const boost::locale::conv::conversion_error&) {
        throw damaged();
    }
}

std::string asUtf8(std::string_view bytes) {
    using namespace std::string_view_literals;
    if (bytes.starts_with("\xFF\xFE\0\0"sv))
        return utf8From<char32_t>(bytes.substr(4), std::endian::little);
    if (bytes.starts_with("\0\0\xFE\xFF"sv))
        return utf8From<char32_t>(bytes.substr(4), std::endian::big);
    if (bytes.starts_with("\xFF\xFE"))
        return utf8From<char16_t>(bytes.substr(2), std::endian::little);
    if (bytes.starts_with("\xFE\xFF"))
        return utf8From<char16_t>(bytes.substr(2), std::endian::big);
    return std::string(bytes.substr(bytes.starts_with(utf8Mark) ? utf8Mark.size() : 0));
}

} // namespace

std::string decodeText(std::string_view bytes) {
    std::string text = asUtf8(bytes);
    // The last is Unicode's paragraph separator, at which the window's editor begins a new line.
    for (const std::string_view ending : {"\r\n", "\r", "\xE2\x80\xA9"})
        if (text.find(ending) != std::string::npos)
            text = boost::replace_all_copy(text, ending, "\n");
    language::checkText(text);
    return text;
}

std::string encodeText(std::string_view text, std::string_view model) {
    return std::string(model.starts_with(utf8Mark) ? utf8Mark : "") +
           boost::replace_all_copy(std::string(text), "\n", language::lineEnding(model));
}

std::string readTextFile(const std::filesystem::path& file) {
    return decodeText(readFile(file, maxTapeBytes));
}

} // namespace tapewalk
