#include "engine/formats/onnx/file_notices.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

namespace tapewalk::onnx {

namespace {

/// PyTorch's older exporter stores parameters that happen to be equal once, and copies that one.
const Node* findMergedWeight(const ModelFile& file) {
    std::unordered_set<std::string_view> weights;
    for (const StoredTensor& tensor : file.tensors)
        if (tensor.isWeight)
            weights.insert(tensor.name);
    const auto found = std::ranges::find_if(file.nodes, [&](const Node& node) {
        return node.type == "Identity" && !node.inputs.empty() && weights.contains(node.inputs[0]);
    });
    return found == file.nodes.end() ? nullptr : &*found;
}

/// When the newer one folds batch normalisation, it may name the new bias after the convolution's
/// input. Two convolutions of one input then get the same name, and one bias is lost.
const Node* findOverwrittenBias(const ModelFile& file) {
    std::unordered_set<std::string_view> seen;
    const auto found = std::ranges::find_if(file.nodes, [&](const Node& node) {
        return node.type == "Conv" && node.inputs.size() == 3 &&
               node.inputs[2] == node.inputs[0] + "_bias" && !seen.insert(node.inputs[2]).second;
    });
    return found == file.nodes.end() ? nullptr : &*found;
}

} // namespace

std::vector<std::string> noticesAbout(const ModelFile& file) {
    std::vector<std::string> notices;
    if (file.hasNarrowTypes)
        notices.emplace_back(
            "The model's 16-bit floats are computed in 32 bits, and its integers in 64.");
    if (const Node* copy = findMergedWeight(file))
        notices.push_back(
            fmt::format("The exporter merged equal weights: '{}' also serves as '{}', "
                        "and so gets the gradients of both.",
                        copy->inputs[0], copy->outputs[0]));
    if (const Node* conv = findOverwrittenBias(file))
        notices.push_back(fmt::format(
            "The exporter gave two convolutions the one bias '{}', so this file may not "
            "compute what the original model does. Export it with optimize=False.",
            conv->inputs[2]));
    return notices;
}

} // namespace tapewalk::onnx
