#pragma once

#include "engine/formats/onnx/model_file.h"

namespace tapewalk::onnx {

/// Why the numbers that a file defines may differ from those of the model that it was exported
/// from.
std::vector<std::string> noticesAbout(const ModelFile& file);

} // namespace tapewalk::onnx
