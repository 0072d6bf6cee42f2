#pragma once

#include "engine/transforms/transforms.h"

#include <random>

namespace tapewalk::testing {

/// Empty if each element is within `tolerance` × (1 + |expected|), with NaN equal to NaN; otherwise
/// the first difference.
std::string differenceOf(const Tensor& actual, const Tensor& expected, double tolerance);

Tensor randomTensor(std::mt19937& random, const Shape& shape, double low = -1, double high = 1);

/// A function of several tensors, written once and traced as often as a check needs.
using Expression = std::function<Value(std::span<const Value>)>;

/// The formula's result, and then that result pulled back to each operand.
Tree valueAndPullback(const Expression& formula, std::span<const Value> operands);

/// Checks a formula's derivatives and batching at a point, against finite differences and loops.
/// Each check returns what is wrong, or nothing.
class DerivativeChecks {
public:
    /// Only the operands whose bit is set in `active` are perturbed or batched.
    DerivativeChecks(Expression formula, std::vector<Tensor> point, unsigned active, unsigned seed);

    std::string jvpAgainstDifferences();
    /// ⟨w, Jv⟩ = ⟨Jᵀw, v⟩
    std::string vjpAgainstJvp();
    /// Forward and reverse mode over both modes, against differences of the first derivative.
    std::string secondOrder();
    /// Of the formula and of its gradient, batched once and twice.
    std::string vmapAgainstLoop();
    /// The four compositions of jacfwd and jacrev, by the first active operand.
    std::string hessiansAgree();
    std::string all();

private:
    Function function();
    /// The inner product of `f`'s result with fixed random weights.
    Function weighted(const Function& f);
    Tree randomLike(const Tree& tree);
    Tree differences(const Function& f, const Tree& direction) const;
    std::string vmapAgainstLoop(const Function& f, const Tree& at);

    Expression m_formula;
    std::unique_ptr<GraphBuilder> m_builder;
    std::vector<Value> m_operands;
    unsigned m_active;
    std::mt19937 m_random;
    Tree m_point;
};

} // namespace tapewalk::testing
