#pragma once

// Products, normalisations and losses. A weight or a bias may be left out.

#include "engine/graph/op.h"

namespace tapewalk::lowerings {

/// Integers are multiplied as doubles, which is exact up to 2^53.
Value matrixProduct(Value a, Value b);

/// x is [N, C, …]. The weight and the bias have an entry for each channel, or for each group.
Value groupNorm(Value x, Index groups, Value weight, Value bias, double eps);
/// Batch norm by given statistics, as in evaluation.
Value normalizeByStatistics(Value x, Value mean, Value variance, Value weight, Value bias,
                            double eps);

/// A row that is all −inf gives zeros, where softmax gives NaN.
Value maskedSoftmax(Value x, const Axes& axes);
/// softmax(scale · q kᵀ + bias) v, over [N, heads, positions, features]. Several heads of q may
/// share one of k and v. With `causal`, a position sees only itself and those before it.
Value attention(Value q, Value k, Value v, Value bias, bool causal, double scale);

/// Numbered as in ATen.
enum class LossReduction : std::uint8_t { None, Mean, Sum };
Value reduceLosses(Value losses, LossReduction reduction);
/// `logProbabilities` is [N, C, …]. A mean divides by the weights of the labels that count.
Value negativeLogLikelihood(Value logProbabilities, Value labels, Value classWeights,
                            std::optional<Index> ignoredLabel, LossReduction reduction);

} // namespace tapewalk::lowerings
