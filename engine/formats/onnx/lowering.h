#pragma once

#include "engine/formats/onnx/weights.h"

namespace tapewalk::onnx {

/// What a model's input is bound to: a node, or if it only decides a shape, just its elements.
struct Argument {
    Value value;
    Tensor constant;
};

/// Adds the nodes of `file` to the builder of `weights`. `arguments` follows the file's inputs,
/// `standIns` takes the place of weights, and `dimensions` gives open dimensions their sizes.
ModelFunction::Result lower(const ModelFile& file, Weights& weights,
                            std::span<const Argument> arguments,
                            const std::map<std::string, Value>& standIns,
                            const std::map<std::string, Index>& dimensions);

} // namespace tapewalk::onnx
