#pragma once

#include "engine/tensor/tensor.h"

namespace tapewalk {

/// One pass over a tensor. The real fields cover its finite elements, and are 0 without any.
struct Statistics {
    double min = 0;
    double max = 0;
    double mean = 0;
    double norm = 0;
    Index nanCount = 0;
    Index infinityCount = 0;

    bool finite() const { return nanCount == 0 && infinityCount == 0; }
};

Statistics statisticsOf(const Tensor& tensor);

} // namespace tapewalk
