#pragma once

// Finite differences that know their own error.

#include "engine/checking/derivatives/probe.h"

#include <random>

namespace tapewalk {

/// Elements of either sign, from a half to 1 in size, in f64.
Tensor randomWeights(std::mt19937& random, const Shape& shape);
/// The size of a typical element; 1 if all are zero.
double scaleOf(const Tensor& tensor);
Tensor scaledBy(const Tensor& tensor, double factor);
/// A random direction that moves each element of `point` in proportion to its own size.
Tensor randomDirection(std::mt19937& random, const Tensor& point);
/// The same for one element alone, upwards.
Tensor unitDirection(const Tensor& point, Index element);

/// A sum of products, with the sum of their sizes.
struct InnerProduct {
    double value = 0;
    double size = 0;

    /// An element whose weight is 0 is left out, even if it is infinite.
    void add(const Tensor& weights, const Tensor& tensor);
};

/// What finite differences say of a slope that was put to them.
struct MeasuredSlope {
    enum class Outcome : std::uint8_t {
        Agrees,
        /// The two sides have different slopes, and it lies between them.
        AtKink,
        Differs,
        /// No step is both short enough to follow the function and long enough to rise above its
        /// rounding error.
        Unknown,
    };

    Outcome outcome = Outcome::Unknown;
    double value = 0;
    double error = 0;

    /// Whether `slope` is too far from the value for the error to explain.
    bool rulesOut(double slope) const;
};

/// Measures the slope along `direction` of a probe's results, each multiplied by its weights and
/// all added up, and compares it with `expected`.
MeasuredSlope measureSlope(Probe& probe, std::span<const Tensor> weights,
                           const Direction& direction, double expected);

} // namespace tapewalk
