#include "engine/formats/onnx/exporter_text.h"

#include <ranges>

namespace tapewalk::onnx {

std::vector<std::string> piecesOf(std::string_view text, char separator) {
    std::vector<std::string> pieces;
    for (const auto piece : std::views::split(text, separator))
        pieces.emplace_back(piece.begin(), piece.end());
    return pieces;
}

std::string_view textBetween(std::string_view text, std::string_view open, std::string_view close) {
    const std::size_t start = text.find(open);
    if (start == std::string_view::npos)
        return {};
    text.remove_prefix(start + open.size());
    const std::size_t end = text.find(close);
    return end == std::string_view::npos ? std::string_view() : text.substr(0, end);
}

} // namespace tapewalk::onnx
