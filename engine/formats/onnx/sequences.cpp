#include "engine/formats/onnx/sequences.h"

#include <unordered_set>

namespace tapewalk::onnx {

void inlineSequences(ModelFile& file) {
    std::unordered_map<std::string, const Node*> splits;
    std::unordered_set<std::string> stillRead;
    for (Node& node : file.nodes) {
        if (node.type == "SplitToSequence" && !node.inputs.empty())
            splits[node.outputs[0]] = &node;
        if (node.type == "SequenceAt" && node.inputs.size() == 2 &&
            splits.contains(node.inputs[0])) {
            const Node& split = *splits[node.inputs[0]];
            node.type = splitPartType;
            node.attributes = split.attributes;
            node.inputs[0] = split.inputs[0];
            node.inputs.insert(node.inputs.end(), split.inputs.begin() + 1, split.inputs.end());
        }
        for (const std::string& input : node.inputs)
            if (splits.contains(input))
                stillRead.insert(input);
    }
    for (const ModelPort& output : file.outputs)
        stillRead.insert(output.name);
    std::erase_if(file.nodes, [&](const Node& node) {
        return splits.contains(node.outputs[0]) && !stillRead.contains(node.outputs[0]);
    });
}

} // namespace tapewalk::onnx
