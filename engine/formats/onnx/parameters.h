#pragma once

// ONNX does not tell parameters from other stored tensors. PyTorch's newer exporter lists them in
// its metadata; in any other file, a tensor's kind and its readers have to decide.

#include "engine/formats/onnx/exported_program.h"

namespace tapewalk::onnx {

/// An exporter stores equal tensors once, so one tensor may be a parameter for one reader, and a
/// running statistic or a literal for another. This gives the latter a copy that is no weight.
void separateConstants(ModelFile& file);

/// Clears `isWeight` of each tensor that is no parameter. The file's `uses` must be counted.
void findWeights(ModelFile& file, const ExportedProgram& program);

/// Whether a node is the copy that PyTorch's older exporter leaves in the place of a tensor that
/// equals an earlier one, provided that it reads a stored tensor.
bool isExportersCopy(const ModelFile& file, const Node& node);

} // namespace tapewalk::onnx
