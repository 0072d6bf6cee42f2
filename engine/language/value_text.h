#pragma once

#include "engine/tensor/tensor.h"

#include <string_view>

namespace tapewalk {

/// The tensor of whatever `input(…)` takes: "2.5", "[[1, 2], [3, 4]]", "randn([3])". Throws Error.
Tensor readValue(std::string_view text);

} // namespace tapewalk
