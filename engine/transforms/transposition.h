#pragma once

#include "engine/graph/graph_builder.h"

namespace tapewalk {

/// Transposes the linear function from `inputs`, which are placeholders, to `outputs`: gives the
/// cotangent of each input from those of the outputs. An entry without a value is zero, and an
/// output may be smaller than its cotangent, as if broadcast. Throws NotLinear.
std::vector<Value> transposeLinear(std::span<const Value> inputs, std::span<const Value> outputs,
                                   std::span<const Value> cotangents);

/// Its message says what was done to the linear value: "applies clip to it".
struct NotLinear : Error {
    using Error::Error;
};

} // namespace tapewalk
