#pragma once

// Finite differences that know their own error, and graphs made precise enough for them.

#include "engine/graph/graph_builder.h"

#include <random>

namespace tapewalk {

/// Makes every float of a graph an f64. Its leaves keep today's values.
void widen(Graph& graph);
/// Turns a node into a constant leaf.
void freeze(ComputeNode& node, const Tensor& value);
/// A value of a graph that is being built, computed in f64.
Tensor wideValueOf(Value value);

/// Elements of either sign, from half to the whole of `scale` in size.
Tensor randomDirection(std::mt19937& random, const TensorType& type, double scale = 1);
/// The size of a typical element, by which to scale a step; 1 if all are zero.
double scaleOf(const Tensor& tensor);

/// A sum of products, with the sum of their sizes, which bounds its rounding error.
struct InnerProduct {
    double value = 0;
    double size = 0;

    /// An element whose weight is 0 is left out, even if it is infinite.
    void add(const Tensor& weights, const Tensor& tensor);
    bool agreesWith(const InnerProduct& other) const;
};

/// Tests the claim that `along`, a function of the step, has `slope` at 0. Gives the slope that
/// central differences find if that differs by more than their own error; at a kink, that error
/// spans both one-sided slopes. Where the function is not finite nearby, there is no verdict.
std::optional<double> refute(double slope, const std::function<InnerProduct(double)>& along);

} // namespace tapewalk
