#include "engine/debugger/rule_check.h"

#include "engine/debugger/differences.h"
#include "engine/execution/evaluate.h"
#include "engine/ops/ops.h"
#include "engine/tensor/number_text.h"
#include "engine/transforms/markers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>

namespace tapewalk {
namespace {

/// One call's rules, on constants that hold its arguments' values. Each check gives its fault.
class CallCheck {
public:
    CallCheck(const CustomFunction& function, Tree point, std::mt19937& random)
        : m_function(function.function()), m_body(function.definition().body),
          m_point(std::move(point)), m_inputs(m_point.leaves()), m_builder(m_inputs[0].builder()),
          m_random(random), m_result(m_body(m_point)) {
        for (const Value output : m_result.leaves())
            m_weights.push_back(m_builder.constant(randomDirection(m_random, output.type())));
    }

    const Tree& result() const { return m_result; }

    std::string derivative(Mode mode) {
        const std::vector<std::string> names = m_point.paths("primals");
        for (std::size_t leaf = 0; leaf < m_inputs.size(); ++leaf) {
            if (!isFloat(m_inputs[leaf].dtype()))
                continue;
            const Tensor at = valueOf(m_inputs[leaf]);
            const bool byElement = at.size() <= 6;
            for (Index i = 0; i < (byElement ? at.size() : 2); ++i) {
                const double scale = scaleOf(at);
                const Value v = m_builder.constant(
                    byElement ? Tensor::unit(at.type(), i) : randomDirection(m_random, at.type()));
                const double slope = slopeByRule(mode, leaf, v).value;
                const auto found = refute(slope * scale, [&](double step) {
                    return weighed(m_body(replaced(leaf, m_inputs[leaf] + step * scale * v)));
                });
                if (found)
                    return fmt::format("{} {}{}, it gives {} times the slope that finite "
                                       "differences of the body give ({} against {})",
                                       byElement ? "for" : "along a random direction in",
                                       names[leaf], byElement ? formatElement(i, at.shape()) : "",
                                       formatNumber(slope * scale / *found, 4), formatNumber(slope),
                                       formatNumber(*found / scale));
            }
        }
        return {};
    }

    std::string batching() {
        for (std::size_t alone = 0; alone <= m_inputs.size() && alone < 8; ++alone) {
            // All leaves batched, then each on its own.
            const auto isBatched = [&](std::size_t leaf) {
                return alone == 0 || leaf + 1 == alone;
            };
            if (std::string fault = batchAgainstLoop(isBatched); !fault.empty())
                return fault;
        }
        return {};
    }

private:
    Tree replaced(std::size_t leaf, Value value) const {
        std::vector<Value> leaves = m_inputs;
        leaves[leaf] = value;
        return m_point.withLeaves(leaves);
    }

    InnerProduct weighed(const Tree& outputs) const {
        InnerProduct product;
        const std::vector<Value> leaves = outputs.leaves();
        for (std::size_t i = 0; i < leaves.size(); ++i)
            if (isFloat(leaves[i].dtype()))
                product.add(valueOf(m_weights[i]), wideValueOf(leaves[i]));
        return product;
    }

    InnerProduct slopeByRule(Mode mode, std::size_t leaf, Value direction) const {
        const Function f{[&](const Tree& x) { return m_function(replaced(leaf, x.value())); }};
        if (mode == Mode::Forward)
            return weighed(jvp(f, m_inputs[leaf], direction).second);
        InnerProduct product;
        product.add(
            valueOf(direction),
            wideValueOf(vjp(f, m_inputs[leaf]).second(m_result.withLeaves(m_weights)).value()));
        return product;
    }

    std::string batchAgainstLoop(const std::function<bool(std::size_t)>& isBatched) const {
        constexpr Index size = 5;
        std::vector<std::vector<Value>> examples(size, m_inputs);
        std::vector<Value> batch = m_inputs;
        std::vector<BatchAxis> axes(m_inputs.size());
        for (std::size_t leaf = 0; leaf < m_inputs.size(); ++leaf) {
            std::vector<Value> each(size, m_inputs[leaf]);
            for (Index i = 1; i < size && isBatched(leaf) && isFloat(each[0].dtype()); ++i)
                examples[i][leaf] = each[i] =
                    each[0] * (1 - 0.01 * static_cast<double>(i)) + 0.001 * static_cast<double>(i);
            if (isBatched(leaf)) {
                batch[leaf] = ops::stack(each);
                axes[leaf] = 0;
            }
        }
        const auto mapped =
            vmap(m_function, [&](const Tree&) { return axes; })(m_point.withLeaves(batch)).leaves();
        for (Index i = 0; i < size; ++i) {
            const std::vector<Value> looped = m_body(m_point.withLeaves(examples[i])).leaves();
            for (std::size_t leaf = 0; leaf < looped.size(); ++leaf) {
                const Tensor expected = wideValueOf(looped[leaf]);
                const Tensor found =
                    wideValueOf(ops::slice(mapped[leaf], {ops::Range::fromIndex(i, size)}));
                for (Index at = 0; at < expected.size(); ++at)
                    if (std::abs(found.at(at) - expected.at(at)) >
                            1e-8 * (1 + std::abs(expected.at(at))) ||
                        std::isnan(found.at(at)) != std::isnan(expected.at(at)))
                        return fmt::format(
                            "for example {} of a batch of {}, it gives {} for {}{}, and a loop "
                            "gives {}",
                            i, size, formatNumber(found.at(at)), m_result.paths("outputs")[leaf],
                            formatElement(at, expected.shape()), formatNumber(expected.at(at)));
            }
        }
        return {};
    }

    Function m_function;
    Function m_body;
    Tree m_point;
    std::vector<Value> m_inputs;
    GraphBuilder& m_builder;
    std::mt19937& m_random;
    Tree m_result;
    std::vector<Value> m_weights;
};

class RuleChecks {
public:
    explicit RuleChecks(GraphBuilder& builder) : m_builder(builder) {}

    void check(const ComputeNode& call) {
        const auto& [function, argument] = *CustomCall::of(call).written;
        const CustomFunction::Definition& given = function.definition();
        // A function in a long loop is sampled here; the check of the whole gradient covers the
        // rest.
        if ((!given.vjp && !given.jvp && !given.vmap) || ++m_calls[&given] > 100)
            return;
        const OriginGuard at(m_builder, {call.origin.place});
        for (const bool last : {false, true}) {
            std::optional<CallCheck> checker = checkerAt(call, function, argument, last);
            if (!checker)
                continue;
            if (given.vjp)
                record(call, "vjp", given.vjpPlace,
                       [&] { return checker->derivative(Mode::Reverse); });
            if (given.jvp)
                record(call, "jvp", given.jvpPlace,
                       [&] { return checker->derivative(Mode::Forward); });
            if (given.vmap)
                record(call, "vmap", given.vmapPlace, [&] { return checker->batching(); });
            if (!isBatched(call))
                break;
        }
    }

    std::vector<CheckReport::Finding> findings;

private:
    bool isBatched(const ComputeNode& call) const {
        return std::ranges::any_of(call.inputs, [&](NodeId input) {
            return m_builder.latest(input) != m_builder.resolve(input);
        });
    }

    /// Today's value of a node; under vmap, for the first or the last example.
    Tensor exampleOf(Value value, bool last) {
        const Tensor batch = m_values({m_builder, m_builder.latest(value.id())});
        if (batch.size() < value.size())
            throw Error("the batch is empty");
        Tensor example(value.type());
        const Index bytes = value.type().bytes();
        std::memcpy(example.mutableData(), batch.data() + (last ? batch.type().bytes() - bytes : 0),
                    bytes);
        return example;
    }

    /// Nothing if the call cannot be made again: its body captures an example of a vmap, or a
    /// variable that has since been bound to something else.
    std::optional<CallCheck> checkerAt(const ComputeNode& call, const CustomFunction& function,
                                       const Tree& argument, bool last) {
        try {
            std::vector<Value> leaves = argument.leaves();
            for (Value& leaf : leaves)
                leaf = m_builder.constant(exampleOf(leaf, last));
            CallCheck checker(function, argument.withLeaves(leaves), m_random);
            if (isBatched(call))
                return checker;
            const Tensor again = valueOf(checker.result().leaves()[0]);
            const Tensor before = exampleOf({m_builder, call.inputs[0]}, last);
            if (again.type() == before.type() &&
                std::abs(scaleOf(again) / scaleOf(before) - 1) < 1e-3)
                return checker;
        } catch (const Error&) {
            return std::nullopt;
        }
        return std::nullopt;
    }

    void record(const ComputeNode& call, std::string_view rule, SourceSpan place,
                const std::function<std::string()>& run) {
        using Verdict = CheckReport::Finding::Verdict;
        const std::string subject = fmt::format("{} rule of {}", rule, CustomCall::of(call).name);
        const auto [known, added] =
            m_findingOf.try_emplace({subject, toString(place)}, findings.size());
        if (added)
            findings.push_back({Verdict::Passed, subject,
                                rule == "vmap" ? "agrees with a loop"
                                               : "agrees with finite differences of the body"});
        CheckReport::Finding& finding = findings[known->second];
        if (finding.verdict == Verdict::Failed)
            return;
        std::string fault;
        try {
            fault = run();
        } catch (const Error& error) {
            fault = error.what();
        }
        if (!fault.empty())
            finding = {Verdict::Failed,
                       subject,
                       place ? fmt::format("{}; the rule is given on {}", fault, toString(place))
                             : fault,
                       {},
                       call.origin.place};
    }

    GraphBuilder& m_builder;
    EagerEvaluator m_values;
    std::mt19937 m_random;
    std::map<const void*, int> m_calls;
    std::map<std::pair<std::string, std::string>, std::size_t> m_findingOf;
};

} // namespace

std::vector<CheckReport::Finding> checkCustomRules(Program& program, const std::stop_token& stop) {
    GraphBuilder& builder = *program.builder;
    builder.setNodeLimit(SIZE_MAX);
    RuleChecks checks(builder);
    for (std::size_t i = 0, written = builder.size(); i < written; ++i) {
        throwIfStopped(stop);
        if (const ComputeNode& node = builder[NodeId(i)];
            node.op == &markers::call && CustomCall::of(node).written)
            checks.check(node);
    }
    return std::move(checks.findings);
}

} // namespace tapewalk
