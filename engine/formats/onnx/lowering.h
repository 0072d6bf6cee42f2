#pragma once

#include "engine/formats/onnx/weights.h"

namespace tapewalk::onnx {

/// Adds the nodes of `file` to the builder of `weights`. `arguments` follows the file's inputs,
/// `standIns` takes the place of weights, and `dimensions` gives open dimensions their sizes.
ModelFunction::Result lower(const ModelFile& file, Weights& weights,
                            std::span<const ModelFunction::Argument> arguments,
                            const std::map<std::string, Value>& standIns,
                            const std::map<std::string, Index>& dimensions);

} // namespace tapewalk::onnx
