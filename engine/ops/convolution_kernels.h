#pragma once

#include "engine/ops/sliding.h"

namespace tapewalk::ops {

/// The three dense kernels of y = conv(x, w): y, and its transposes in x and in w.
template <typename T>
struct Convolution {
    Sliding sliding;
    /// How many independent convolutions vmap has stacked.
    Index stacked = 1;
    Index images = 0;
    /// For each group.
    Index inChannels = 0;
    Index outChannels = 0;

    /// `bias` may be null.
    void forward(const T* x, const T* w, const T* bias, T* y) const;
    void toInput(const T* y, const T* w, T* x) const;
    void toWeights(const T* x, const T* y, T* w) const;
};

extern template struct Convolution<float>;
extern template struct Convolution<double>;

} // namespace tapewalk::ops
