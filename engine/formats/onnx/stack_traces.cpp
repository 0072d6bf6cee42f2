#include "engine/formats/onnx/stack_traces.h"

#include "engine/formats/onnx/exporter_text.h"

#include <algorithm>
#include <charconv>

namespace tapewalk::onnx {

namespace {

struct StackFrame {
    std::string file;
    std::uint32_t line = 0;
    std::string text;
};

/// 0 unless all of `digits` is a number.
std::uint32_t lineNumber(std::string_view digits) {
    std::uint32_t number = 0;
    const char* const begin = digits.data();
    const char* const end = begin + digits.size();
    return std::from_chars(begin, end, number).ptr == end ? number : 0;
}

std::vector<StackFrame> framesOfTraceback(std::string_view traceback) {
    std::vector<StackFrame> frames;
    for (std::string& line : piecesOf(traceback, '\n')) {
        line.erase(0, line.find_first_not_of(' '));
        if (line.starts_with("File \""))
            frames.push_back({std::string(textBetween(line, "\"", "\", line ")),
                              lineNumber(textBetween(line, "\", line ", ","))});
        else if (!frames.empty() && frames.back().text.empty())
            frames.back().text = std::move(line);
    }
    std::ranges::reverse(frames);
    return frames;
}

std::vector<StackFrame> framesOfDocString(std::string_view docString) {
    std::vector<StackFrame> frames;
    for (const std::string& line : piecesOf(docString, '\n'))
        if (const std::size_t open = line.rfind('(');
            open != std::string::npos && line.substr(0, open).ends_with(".py"))
            frames.push_back(
                {line.substr(0, open), lineNumber(textBetween(line.substr(open), "(", "): "))});
    return frames;
}

bool isOutsidePyTorch(const StackFrame& frame) {
    std::string path = frame.file;
    std::ranges::replace(path, '\\', '/');
    // PyTorch runs code that it has generated under the last of these names.
    return !path.starts_with("torch/") && path.find("-packages/torch/") == std::string::npos &&
           path.find("/torch/nn/") == std::string::npos && !path.starts_with("<eval_with_key>");
}

} // namespace

void findPlaces(ModelFile& file) {
    for (Node& node : file.nodes) {
        const std::string_view traceback = node.metadata["pkg.torch.onnx.stack_trace"];
        std::vector<StackFrame> frames =
            traceback.empty() ? framesOfDocString(node.docString) : framesOfTraceback(traceback);
        std::erase_if(
            frames, [](const StackFrame& frame) { return frame.file.empty() || frame.line == 0; });
        if (frames.empty())
            continue;
        const auto own = std::ranges::find_if(frames, isOutsidePyTorch);
        StackFrame& frame = own == frames.end() ? frames.front() : *own;
        node.place = {.line = frame.line, .file = SourceFile(frame.file)};
        node.sourceLine = std::move(frame.text);
    }
}

} // namespace tapewalk::onnx
