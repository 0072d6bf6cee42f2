#pragma once

// Between a `.tape` file's bytes and its text, which is UTF-8 with "\n" between lines.

#include <filesystem>
#include <string>

namespace tapewalk {

/// The bytes are UTF-8, unless a byte-order mark says UTF-16 or UTF-32. Throws Error if they are
/// not text.
std::string decodeText(std::string_view bytes);
/// As UTF-8, with the line ending of the file `model`, and its byte-order mark if that is UTF-8's.
std::string encodeText(std::string_view text, std::string_view model);
/// Throws Error.
std::string readTextFile(const std::filesystem::path& file);

} // namespace tapewalk
