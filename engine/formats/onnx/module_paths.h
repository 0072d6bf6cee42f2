#pragma once

// Which of PyTorch's modules each node came from. The older exporter writes that into a node's
// name, "/layer1/layer1.0/conv1/Conv", and the newer one into its metadata,
// "['', 'layer1', 'layer1.0', 'layer1.0.conv1', 'conv2d']". Both become layer1, layer1.0, conv1.

#include "engine/formats/onnx/model_file.h"

namespace tapewalk::onnx {

/// Fills each node's `modules`.
void findModules(ModelFile& file);

/// A value's name without its modules: "Conv" for "/layer1/conv1/Conv_output_0".
std::string shortName(const std::string& valueName);

} // namespace tapewalk::onnx
