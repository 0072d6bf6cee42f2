#pragma once

// The one use of sequences that is read: PyTorch's `split`, `chunk` and `unbind` become a
// SplitToSequence, and a SequenceAt for each part.

#include "engine/formats/onnx/model_file.h"

namespace tapewalk::onnx {

/// The type of a node that takes one part of a split. Its operands are the tensor, the part's
/// position and optionally the sizes, and its attributes are those of SplitToSequence.
constexpr std::string_view splitPartType = "SplitToSequence.At";

/// Turns each SequenceAt of a split into such a node, and drops the splits that nothing else reads.
void inlineSequences(ModelFile& file);

} // namespace tapewalk::onnx
