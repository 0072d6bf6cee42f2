// A derivative rule is compared, element by element, with the chain rule through the function's
// body. That reference has no step to choose, so it is still sharp where the function saturates.
// But a rule may exist because the body's own derivative is a NaN, a convention at a kink, or the
// zero of a search loop. So finite differences of the body have the last word on each mismatch.

#include "engine/checking/derivatives/call_check.h"

#include "engine/execution/evaluate.h"
#include "engine/ops/ops.h"
#include "engine/tensor/number_text.h"
#include "engine/tensor/statistics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tapewalk {
namespace {

/// A rule may hold a constant that was typed with six digits.
constexpr double ruleTolerance = 1e-5;
/// Up to this many elements are seeded one at a time, before all are seeded at random.
constexpr Index mostUnitSeeds = 8;
/// How many mismatches of one comparison are put to finite differences.
constexpr std::size_t mostAppeals = 24;

/// A leaf whose value is set later. The builder keeps no tensor for it.
Value openLeaf(GraphBuilder& builder, const TensorType& type) {
    return ops::full(builder, type, 0.5);
}

} // namespace

/// The derivatives by one argument, as the rule and as the body give them.
class CallCheck::Slopes {
public:
    Slopes(CallCheck& call, Mode mode, std::size_t argument)
        : m_call(call), m_reverse(mode == Mode::Reverse), m_argument(argument),
          m_name(leafNames(call.m_body, call.m_point)[argument]),
          m_outputNames(call.m_result.paths("output")) {
        const Value x = call.m_leaves[argument];
        const std::vector<Value> outputs = call.m_result.leaves();
        std::vector<Value> seeds = m_reverse ? outputs : std::vector{x};
        for (Value& seed : seeds)
            seed = openLeaf(call.m_builder, seed.type());
        std::vector<Value> roots;
        for (const Function* whole : {&call.m_function, &call.m_body}) {
            const Function f{[&](const Tree& moved) {
                std::vector<Value> leaves = call.m_leaves;
                leaves[argument] = moved.value();
                return (*whole)(call.m_point.withLeaves(leaves));
            }};
            const Tree derivative = m_reverse ? vjp(f, x).second(call.m_result.withLeaves(seeds))
                                              : jvp(f, x, seeds[0]).second;
            std::ranges::copy(derivative.leaves(), std::back_inserter(roots));
        }
        const auto derivatives = std::ssize(roots);
        roots.insert(roots.end(), seeds.begin(), seeds.end());
        roots.insert(roots.end(), outputs.begin(), outputs.end());
        auto [graph, nodes] = call.excerptOf(roots);
        m_graph = std::move(graph);
        const auto firstOutput = nodes.begin() + derivatives + std::ssize(seeds);
        m_derivatives.emplace(m_graph, std::vector(nodes.begin(), nodes.begin() + derivatives),
                              call.m_stop);
        m_seeds.assign(nodes.begin() + derivatives, firstOutput);
        m_outputs.assign(firstOutput, firstOutput + std::ssize(outputs));
        m_leaf = nodes[roots.size() + argument];
        for (Index i = 0; i < derivatives / 2; ++i)
            m_pairs.push_back({static_cast<std::size_t>(i),
                               static_cast<std::size_t>(i + derivatives / 2), ruleTolerance});
    }

    RuleResult at(const Tensor& point) {
        m_point = point;
        m_derivatives->set(m_leaf, point);
        m_result = {};
        Index elements = 0;
        for (const NodeId seed : m_seeds)
            elements += m_graph[seed].type.size();
        for (Index unit = 0; elements <= mostUnitSeeds && unit < elements; ++unit)
            if (seedUnit(unit); !compare())
                return m_result;
        // A rule that ignores its cotangent is right for a cotangent of 1.
        for (int round = 0; round < 2; ++round)
            if (seedAtRandom(); !compare())
                break;
        return m_result;
    }

private:
    using Outcome = MeasuredSlope::Outcome;

    void seedUnit(Index position) {
        for (std::size_t i = 0; i < m_seeds.size(); ++i) {
            const TensorType& type = m_graph[m_seeds[i]].type;
            const bool here = position >= 0 && position < type.size();
            m_derivatives->set(m_seeds[i],
                               here ? Tensor::unit(type, position) : Tensor::full(type, 0));
            if (here)
                m_seeded =
                    (m_reverse ? m_outputNames[i] : m_name) + formatElement(position, type.shape);
            position -= type.size();
        }
    }

    void seedAtRandom() {
        m_seeded.clear();
        for (const NodeId seed : m_seeds)
            m_derivatives->set(seed, randomWeights(m_call.m_random, m_graph[seed].type.shape));
    }

    /// Returns whether the rule is still unrefuted.
    bool compare() {
        const std::vector<Tensor>& values = m_derivatives->values();
        const auto isZero = [&](const ComparedPair& pair) {
            const Statistics numbers = statisticsOf(values[pair.tested]);
            return numbers.finite() && numbers.norm == 0;
        };
        if (!m_call.m_arguments[m_argument].varies && std::ranges::all_of(m_pairs, isZero))
            return true;
        const std::vector<Comparison> comparisons = compareResults(*m_derivatives, m_pairs);
        for (std::size_t i = 0; i < comparisons.size(); ++i) {
            m_result.confirmed |= comparisons[i].informative;
            m_result.open |= comparisons[i].withinRounding > 0;
            for (const std::vector<Index>* doubts :
                 {&comparisons[i].wrong, &comparisons[i].unknown})
                for (std::size_t k = 0, count = std::min(mostAppeals, doubts->size()); k < count;
                     ++k)
                    if (!appeal(i, (*doubts)[k * doubts->size() / count]))
                        return false;
        }
        return true;
    }

    /// Asks finite differences about an element on which the chain rule differs or has no answer.
    bool appeal(std::size_t pair, Index element) {
        const Tensor given = m_derivatives->values()[m_pairs[pair].tested];
        const double byRule = given.at(element);
        const double byBody = m_derivatives->values()[m_pairs[pair].reference].at(element);
        const auto [found, unit] = measure(pair, element, byRule);
        const bool hasReference = std::isfinite(byBody);
        if (found.outcome == Outcome::Agrees && (!hasReference || found.rulesOut(byBody * unit))) {
            m_result.confirmed |= byRule != 0;
            return true;
        }
        if (found.outcome == Outcome::AtKink && (!hasReference || isOnKink()))
            return true;
        const bool measured = found.outcome == Outcome::Differs;
        if (!hasReference && !measured) {
            m_result.open = true;
            return true;
        }
        const double right = !hasReference || (measured && found.rulesOut(byBody * unit))
                                 ? found.value / unit
                                 : byBody;
        const std::string where =
            (m_reverse ? m_name : m_outputNames[pair]) + formatElement(element, given.shape());
        m_result.fault = describe(where, byRule, right);
        return false;
    }

    /// The slope that an element of a derivative stands for, and the factor between the two.
    std::pair<MeasuredSlope, double> measure(std::size_t pair, Index element, double byRule) {
        if (!m_function)
            m_function.emplace(m_graph, m_outputs, m_call.m_stop);
        if (m_function->leaf(m_leaf).data() != m_point.data())
            m_function->set(m_leaf, m_point);
        std::vector<Tensor> weights(m_outputs.size());
        for (std::size_t i = 0; i < weights.size(); ++i) {
            const TensorType& type = m_graph[m_outputs[i]].type;
            weights[i] = m_reverse && isFloat(type.dtype) ? m_derivatives->leaf(m_seeds[i])
                         : !m_reverse && i == pair        ? Tensor::unit(type, element)
                                                          : Tensor::full(type, 0);
        }
        const Tensor v = m_reverse ? unitDirection(m_point, element)
                                   : scaledBy(m_derivatives->leaf(m_seeds[0]), scaleOf(m_point));
        const double unit = m_reverse ? v.at(element) : scaleOf(m_point);
        return {measureSlope(*m_function, weights, {{m_leaf, v}}, byRule * unit), unit};
    }

    bool isOnKink() const {
        Graph graph = m_graph;
        freeze(graph.nodes[m_leaf.index()], m_point);
        std::vector<NodeId> nodes;
        for (const ComputeNode& node : graph.nodes)
            if (node.op->kinks)
                nodes.push_back(node.id);
        return std::ranges::any_of(countKinks(std::move(graph), nodes, m_call.m_stop),
                                   [](const auto& count) { return count.first > 0; });
    }

    std::string describe(const std::string& where, double byRule, double right) const {
        std::string text;
        if (m_seeded.empty())
            text = fmt::format("With a random {}, it gives {} for {}, and the right value is {}.",
                               m_reverse ? "cotangent" : "tangent of " + m_name,
                               formatNumber(byRule), where, formatNumber(right));
        else
            text = fmt::format("It gives {} for the derivative of {} with respect to {}, and the "
                               "right value is {}.",
                               formatNumber(byRule), m_reverse ? m_seeded : where,
                               m_reverse ? where : m_seeded, formatNumber(right));
        if (const double ratio = byRule / right; std::isfinite(ratio) && ratio != 0)
            text += fmt::format(" The rule gives {} times that.", formatNumber(ratio));
        if (const Tensor& called = m_call.m_arguments[m_argument].value;
            called.data() != m_point.data())
            text = fmt::format("The slope cannot be measured at this call, so it was tested at "
                               "{} = {}. {}",
                               m_name, formatTensor(m_point), text);
        return text;
    }

    CallCheck& m_call;
    bool m_reverse;
    std::size_t m_argument;
    std::string m_name;
    std::vector<std::string> m_outputNames;
    Graph m_graph;
    NodeId m_leaf;
    std::vector<NodeId> m_seeds;
    std::vector<NodeId> m_outputs;
    /// Gives the rule's derivatives and then the body's, which the pairs match up.
    std::optional<Probe> m_derivatives;
    std::vector<ComparedPair> m_pairs;
    /// Gives the outputs.
    std::optional<Probe> m_function;
    Tensor m_point;
    /// The one element whose seed is 1, by name. Empty if the seeds are random.
    std::string m_seeded;
    RuleResult m_result;
};

CallCheck::CallCheck(const CustomFunction& function, const Tree& written,
                     std::vector<Argument> arguments, std::stop_token stop)
    : m_function(function.function()), m_body(function.definition().body),
      m_arguments(std::move(arguments)), m_builder(written.leaves()[0].builder()),
      m_stop(std::move(stop)) {
    for (Argument& argument : m_arguments) {
        // The body may need an integer's value while it is traced.
        const bool real = isFloat(argument.value.dtype());
        m_leaves.push_back(real ? openLeaf(m_builder, argument.value.type())
                                : m_builder.constant(argument.value));
        if (real)
            argument.value = argument.value.cast(DType::F64);
    }
    m_point = written.withLeaves(m_leaves);
    m_result = m_body(m_point);
}

GraphBuilder::Excerpt CallCheck::excerptOf(std::vector<Value> roots) const {
    const std::size_t first = roots.size();
    roots.insert(roots.end(), m_leaves.begin(), m_leaves.end());
    GraphBuilder::Excerpt excerpt = m_builder.extract(roots);
    widen(excerpt.graph);
    for (std::size_t i = 0; i < m_arguments.size(); ++i)
        freeze(excerpt.graph.nodes[excerpt.roots[first + i].index()], m_arguments[i].value);
    return excerpt;
}

Tensor CallCheck::firstResult() const {
    std::vector<Value> roots = m_leaves;
    roots.push_back(m_result.leaves()[0]);
    const auto [graph, nodes] = m_builder.extract(roots);
    Bindings bindings(graph);
    for (std::size_t i = 0; i < m_arguments.size(); ++i)
        bindings.set(nodes[i], m_arguments[i].value);
    return evaluate(graph, {&nodes.back(), 1}, bindings, m_stop)[0];
}

RuleResult CallCheck::derivative(Mode mode, bool search) {
    RuleResult total;
    for (std::size_t i = 0; i < m_arguments.size() && total.fault.empty(); ++i) {
        Tensor point = m_arguments[i].value;
        if (!isFloat(point.dtype()))
            continue;
        Slopes slopes(*this, mode, i);
        RuleResult result = slopes.at(point);
        total.open |= result.open;
        // Functions saturate far from zero.
        while (search && m_arguments[i].varies && !result.confirmed && result.fault.empty() &&
               scaleOf(point) > 1) {
            point = scaledBy(point, scaleOf(point) > 1000 ? 0.03 : 0.6);
            result = slopes.at(point);
        }
        total.fault = result.fault;
        total.confirmed |= result.confirmed;
    }
    return total;
}

RuleResult CallCheck::batching() {
    for (std::size_t alone = 0; alone <= m_leaves.size() && alone < 8; ++alone) {
        // All leaves batched, then each on its own.
        const auto isBatched = [&](std::size_t leaf) { return alone == 0 || leaf + 1 == alone; };
        if (std::string fault = batchAgainstLoop(isBatched); !fault.empty())
            return {std::move(fault)};
    }
    return {.confirmed = true};
}

std::string CallCheck::batchAgainstLoop(const std::function<bool(std::size_t)>& isBatched) const {
    constexpr Index size = 5;
    std::vector<std::vector<Value>> examples(size, m_leaves);
    std::vector<Value> batch = m_leaves;
    std::vector<BatchAxis> axes(m_leaves.size());
    for (std::size_t leaf = 0; leaf < m_leaves.size(); ++leaf) {
        if (!isBatched(leaf))
            continue;
        std::vector<Value> each(size, m_leaves[leaf]);
        const double shift = 0.001 * scaleOf(m_arguments[leaf].value);
        for (Index i = 1; i < size && isFloat(each[0].dtype()); ++i) {
            const Value shrunk = each[0] * (1 - 0.01 * static_cast<double>(i));
            examples[i][leaf] = each[i] = shrunk + shift * static_cast<double>(i);
        }
        batch[leaf] = ops::stack(each);
        axes[leaf] = 0;
    }
    std::vector<Value> roots =
        vmap(m_function, [&](const Tree&) { return axes; })(m_point.withLeaves(batch)).leaves();
    const std::size_t count = roots.size();
    std::vector<std::vector<Value>> looped(count);
    for (const std::vector<Value>& example : examples) {
        const std::vector<Value> results = m_body(m_point.withLeaves(example)).leaves();
        for (std::size_t leaf = 0; leaf < count; ++leaf)
            looped[leaf].push_back(results[leaf]);
    }
    std::vector<ComparedPair> pairs;
    for (std::size_t leaf = 0; leaf < count; ++leaf) {
        pairs.push_back({leaf, roots.size(), ruleTolerance});
        roots.push_back(ops::stack(looped[leaf]));
    }
    const auto [graph, nodes] = excerptOf(roots);
    Probe probe(graph, nodes, m_stop);
    const std::vector<Comparison> comparisons = compareResults(probe, pairs);
    for (std::size_t leaf = 0; leaf < count; ++leaf) {
        if (comparisons[leaf].wrong.empty())
            continue;
        const Index at = comparisons[leaf].wrong[0];
        const Value example = looped[leaf][0];
        return fmt::format(
            "For example {} of a batch of {}, it gives {} for {}{}, and a loop gives {}.",
            at / example.size(), size, formatNumber(probe.values()[leaf].at(at)),
            m_result.paths("output")[leaf], formatElement(at % example.size(), example.shape()),
            formatNumber(probe.values()[count + leaf].at(at)));
    }
    return {};
}

} // namespace tapewalk
