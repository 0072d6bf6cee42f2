#pragma once

#include "engine/working/working.h"

namespace tapewalk {

/// A function of one number, around the point at which a step applies it.
struct CurveFigure {
    /// Evenly spaced from `left` to `right`. They may not be finite.
    std::vector<double> samples;
    /// A view that holds the point, and is not stretched by poles.
    double left = 0, right = 0, bottom = 0, top = 0;
    double x = 0, y = 0;
    /// Only where the step takes a derivative.
    std::optional<double> slope;
    Formula input, output;
};

/// The probabilities of one row of scores.
struct BarsFigure {
    std::vector<double> probabilities;
    /// The class that is pointed at, and the true class if there is one.
    std::size_t chosen = 0;
    std::optional<std::size_t> label;
};

/// Whether the op is elementwise, with a single operand that is not a plain number.
bool hasCurve(const WorkingPart& part);
bool hasBars(const WorkingPart& part);

/// Nothing where the point is not finite.
std::optional<CurveFigure> curveOf(const WorkingPart& part, Index resultCell);
/// `row` lists the cells of `scores` that compete, among them `cell`.
BarsFigure barsOf(const Tensor& scores, std::span<const Index> row, Index cell);
/// For the row of `logits` that holds `cell`.
BarsFigure labelledBarsOf(const Tensor& logits, const Tensor& labels, Index cell);
/// −log p of each label.
Tensor lossesOf(const Tensor& logits, const Tensor& labels);

} // namespace tapewalk
