#pragma once

#include "engine/working/figures.h"

namespace tapewalk {

/// What pointing at a cell shows: the cells that make it, or that it feeds, and the arithmetic.
struct Calculation {
    struct Lit {
        Index cell = 0;
        /// It took part, and lost: it is in a window, say, but is not its maximum.
        bool idle = false;
    };
    /// value × factor, where the value is an operand's or the incoming derivative's.
    struct Term {
        double value = 0;
        double factor = 1;
        /// Whether it involves the cell that is pointed at.
        bool pointed = false;
    };
    enum class Form : std::uint8_t {
        Whole,        ///< There is only the result.
        Elementwise,  ///< The op, on the matching cell of each operand.
        Copy,         ///< Of `source`.
        Sum,          ///< Of the terms.
        Call,         ///< The op, on the terms' values.
        Softmax,      ///< The exponential of one score, over those of the terms' values.
        CrossEntropy, ///< A sum whose values are −log p.
    };

    SheetCell pointed;
    /// For each sheet, in order.
    std::vector<std::vector<Lit>> lit;
    /// The result's cell that is written out: the one pointed at, or one of those that it feeds.
    std::optional<Index> cell;

    Form form = Form::Whole;
    /// Where the last term comes from.
    SheetCell source;
    /// The first of the terms, zeros included; then how many more there are, and their sum.
    std::vector<Term> terms;
    Index omitted = 0;
    double omittedAmount = 0;
    /// Whether all the terms have the same factor.
    bool commonFactor = true;
    /// result = old + added. Each is there if it is known.
    std::optional<double> old, added, result;

    std::optional<CurveFigure> curve;
    std::optional<BarsFigure> bars;
};

/// Terms are given only if they add up to the number that the engine computed.
Calculation calculate(const WorkingPart& part, SheetCell pointed);
/// Whether calculate() fits well within a frame. If not, it belongs on a worker.
bool isQuickToCalculate(const WorkingPart& part);

/// TeX colours for a written calculation, such as "#0b6cb0".
struct CalculationColours {
    std::string value, derivative;
};

/// "Z[0, 1] = 2 × 0.5 + 3 × 0 + ⋯ = 1", with up to `mostTerms` terms.
Formula written(const WorkingPart& part, const Calculation& calculation, std::size_t mostTerms,
                const CalculationColours& colours = {});
/// With `digits` significant digits, but never fewer than a modest whole number has: "−1250".
std::string briefNumber(double value, int digits);
/// The same as a formula, or "?" if there is none.
Formula briefFormula(std::optional<double> value, int digits);

} // namespace tapewalk
