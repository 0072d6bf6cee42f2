#pragma once

// Taking apart the Python values that exporters print into a file's metadata.

#include <string>
#include <vector>

namespace tapewalk::onnx {

std::vector<std::string> piecesOf(std::string_view text, char separator);
/// What lies between the first `open` and the next `close`. Empty if either is missing.
std::string_view textBetween(std::string_view text, std::string_view open, std::string_view close);

} // namespace tapewalk::onnx
