#pragma once

// Which line of Python each node came from. PyTorch's newer exporter stores a traceback in a node's
// metadata, outermost call first: `File "net.py", line 7, in forward`, and then the line's text.
// The older one, with verbose=True, stores `net.py(7): forward` in its doc string, innermost first.

#include "engine/formats/onnx/model_file.h"

namespace tapewalk::onnx {

/// Fills each node's `place` and `sourceLine` from the innermost call outside PyTorch itself, or
/// from the innermost of all if there is none.
void findPlaces(ModelFile& file);

} // namespace tapewalk::onnx
