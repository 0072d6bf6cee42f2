#pragma once

// The leaves that GraphBuilder makes itself.

#include "engine/graph/op.h"

namespace tapewalk::leaves {

extern const Op input, literal, placeholder;
/// Its payload is a Constant.
extern const Op constant;

struct Constant : Payload {
    explicit Constant(Tensor tensor) : value(std::move(tensor)) {}

    Tensor value;
};

} // namespace tapewalk::leaves
