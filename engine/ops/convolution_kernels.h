#pragma once

#include "engine/ops/sliding.h"
#include "engine/tensor/kernel.h"

namespace tapewalk::ops {

/// The three kernels of y = conv(x, w), on dense operands: y, and its transposes in x and in w.
struct Convolution {
    DType dtype = DType::F64;
    Sliding sliding;
    /// How many independent convolutions vmap has stacked.
    Index stacked = 1;
    Index images = 0;
    /// For each group.
    Index inChannels = 0;
    Index outChannels = 0;

    /// From x, w and perhaps a bias.
    Kernel forward(bool biased) const;
    /// From y and w.
    Kernel toInput() const;
    /// From x and y.
    Kernel toWeights() const;
};

} // namespace tapewalk::ops
