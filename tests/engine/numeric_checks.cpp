#include "tests/engine/numeric_checks.h"

#include "engine/execution/evaluate.h"
#include "engine/ops/ops.h"

#include <fmt/format.h>

#include <cmath>

namespace tapewalk::testing {
namespace {

constexpr double differenceStep = 1e-5, differenceTolerance = 2e-6, exactTolerance = 1e-10;

template <typename Map>
Tree mapLeaves(const Tree& tree, const Map& map) {
    std::vector<Value> leaves = tree.leaves();
    for (std::size_t i = 0; i < leaves.size(); ++i)
        leaves[i] = map(leaves[i], i);
    return tree.withLeaves(leaves);
}

Value innerProduct(const Tree& a, const Tree& b) {
    const std::vector<Value> left = a.leaves(), right = b.leaves();
    Value total = ops::sum(left[0] * right[0]);
    for (std::size_t i = 1; i < left.size(); ++i)
        total = total + ops::sum(left[i] * right[i]);
    return total;
}

std::string compareTrees(std::string_view what, const Tree& actual, const Tree& expected,
                         double tolerance) {
    const std::vector<Value> found = actual.leaves(), wanted = expected.leaves();
    for (std::size_t i = 0; i < found.size(); ++i)
        if (const auto fault = differenceOf(valueOf(found[i]), valueOf(wanted[i]), tolerance);
            !fault.empty())
            return fmt::format("{}, leaf {}: {}\n", what, i, fault);
    return {};
}

} // namespace

std::string differenceOf(const Tensor& actual, const Tensor& expected, double tolerance) {
    if (actual.shape() != expected.shape())
        return fmt::format("shape {}, expected {}", toString(actual.shape()),
                           toString(expected.shape()));
    for (Index i = 0, size = actual.size(); i < size; ++i) {
        const double a = actual.at(i), e = expected.at(i);
        const bool close = std::isfinite(e) ? std::abs(a - e) <= tolerance * (1 + std::abs(e))
                                            : a == e || (std::isnan(a) && std::isnan(e));
        if (!close)
            return fmt::format("element {} is {}, expected {}", i, a, e);
    }
    return {};
}

Tensor randomTensor(std::mt19937& random, const Shape& shape, double low, double high) {
    std::vector<double> values(elementCount(shape));
    for (double& value : values)
        value = low + (high - low) * (static_cast<double>(random()) + 0.5) / 0x1p32;
    return {{DType::F64, shape}, values};
}

Tree valueAndPullback(const Expression& formula, std::span<const Value> operands) {
    const Function f{[&](const Tree& x) { return Tree(ops::toFloat(formula(x.leaves()))); }};
    const auto [result, pull] = vjp(f, Tree::tuple({operands.begin(), operands.end()}));
    return Tree::tuple({result, pull(result)});
}

DerivativeChecks::DerivativeChecks(Expression formula, std::vector<Tensor> point, unsigned active,
                                   unsigned seed)
    : m_formula(std::move(formula)), m_builder(std::make_unique<GraphBuilder>()), m_active(active),
      m_random(seed) {
    std::vector<Tree> perturbed;
    for (std::size_t i = 0; i < point.size(); ++i) {
        m_operands.push_back(m_builder->constant(std::move(point[i])));
        if (active >> i & 1)
            perturbed.emplace_back(m_operands.back());
    }
    m_point = Tree::tuple(perturbed);
}

Function DerivativeChecks::function() {
    return {[this](const Tree& perturbed) {
        std::vector<Value> operands = m_operands;
        for (std::size_t i = 0, next = 0; i < operands.size(); ++i)
            if (m_active >> i & 1)
                operands[i] = perturbed[next++].value();
        return Tree(ops::toFloat(m_formula(operands)));
    }};
}

Function DerivativeChecks::weighted(const Function& f) {
    // The sine makes the second derivative pass through the transposes of linear ops too.
    return {[f, weights = randomLike(f(m_point))](const Tree& x) {
        return Tree(ops::sin(innerProduct(f(x), weights) / 4));
    }};
}

Tree DerivativeChecks::randomLike(const Tree& tree) {
    return mapLeaves(tree, [&](Value x, std::size_t) {
        return m_builder->constant(randomTensor(m_random, x.shape()));
    });
}

Tree DerivativeChecks::differences(const Function& f, const Tree& direction) const {
    const auto at = [&](double step) {
        return f(mapLeaves(
            m_point, [&](Value x, std::size_t i) { return x + step * direction[i].value(); }));
    };
    const std::vector<Value> behind = at(-differenceStep).leaves();
    return mapLeaves(at(differenceStep), [&](Value y, std::size_t i) {
        return (y - behind[i]) / (2 * differenceStep);
    });
}

std::string DerivativeChecks::jvpAgainstDifferences() {
    const Tree v = randomLike(m_point);
    return compareTrees("jvp", jvp(function(), m_point, v).second, differences(function(), v),
                        differenceTolerance);
}

std::string DerivativeChecks::vjpAgainstJvp() {
    const auto [result, pull] = vjp(function(), m_point);
    const Tree v = randomLike(m_point), w = randomLike(result);
    return compareTrees("vjp", innerProduct(pull(w), v),
                        innerProduct(w, jvp(function(), m_point, v).second), exactTolerance);
}

std::string DerivativeChecks::secondOrder() {
    const Function scalar = weighted(function()), gradient = grad(scalar);
    const Tree v = randomLike(m_point), product = jvp(gradient, m_point, v).second;
    const Function slope{[&](const Tree& x) { return jvp(scalar, x, v).second; }};
    return compareTrees("jvp of grad", product, differences(gradient, v), differenceTolerance) +
           compareTrees("vjp of grad", vjp(gradient, m_point).second(v), product, exactTolerance) +
           compareTrees("grad of jvp", grad(slope)(m_point), product, exactTolerance) +
           compareTrees("jvp of jvp", jvp(slope, m_point, v).second, innerProduct(product, v),
                        exactTolerance);
}

std::string DerivativeChecks::vmapAgainstLoop(const Function& f, const Tree& at) {
    const Tree other = mapLeaves(at, [](Value x, std::size_t) { return x * 1.01; });
    const auto pair = [](const Tree& a, const Tree& b) {
        return mapLeaves(a, [second = b.leaves()](Value x, std::size_t i) {
            return ops::stack(std::array{x, second[i]});
        });
    };
    const Tree batch = pair(at, other), swapped = pair(other, at), each = pair(f(at), f(other));
    return compareTrees("vmap", vmap(f)(batch), each, exactTolerance) +
           compareTrees("vmap of vmap", vmap(vmap(f))(pair(batch, swapped)),
                        pair(each, pair(f(other), f(at))), exactTolerance);
}

std::string DerivativeChecks::vmapAgainstLoop() {
    return vmapAgainstLoop(function(), m_point) +
           vmapAgainstLoop(grad(weighted(function())), m_point);
}

std::string DerivativeChecks::hessiansAgree() {
    const Function whole = weighted(function());
    const Function f{[&](const Tree& x) {
        return whole(mapLeaves(
            m_point, [&](Value fixed, std::size_t i) { return i == 0 ? x.value() : fixed; }));
    }};
    const Tree expected = jacfwd(jacfwd(f))(m_point[0]);
    return compareTrees("jacfwd of jacrev", hessian(f)(m_point[0]), expected, exactTolerance) +
           compareTrees("jacrev of jacfwd", jacrev(jacfwd(f))(m_point[0]), expected,
                        exactTolerance) +
           compareTrees("jacrev of jacrev", jacrev(jacrev(f))(m_point[0]), expected,
                        exactTolerance);
}

std::string DerivativeChecks::all() {
    std::string faults;
    for (const auto check :
         {&DerivativeChecks::jvpAgainstDifferences, &DerivativeChecks::vjpAgainstJvp,
          &DerivativeChecks::secondOrder, &DerivativeChecks::hessiansAgree})
        faults += (this->*check)();
    return faults + vmapAgainstLoop();
}

} // namespace tapewalk::testing
