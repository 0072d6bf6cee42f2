#pragma once

#include "engine/formats/onnx/exported_program.h"

namespace tapewalk::onnx {

/// Why the numbers that a file defines may differ from those of the model that it was exported
/// from.
std::vector<std::string> noticesAbout(const ModelFile& file, const ExportedProgram& program);

} // namespace tapewalk::onnx
