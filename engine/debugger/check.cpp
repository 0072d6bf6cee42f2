#include "engine/debugger/check.h"

#include "engine/debugger/differences.h"
#include "engine/debugger/explanation.h"
#include "engine/debugger/local_rule.h"
#include "engine/debugger/non_finite.h"
#include "engine/debugger/rule_check.h"
#include "engine/execution/evaluate.h"
#include "engine/execution/gradients.h"
#include "engine/ops/ops.h"
#include "engine/tensor/number_text.h"
#include "engine/transforms/linearization.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk {
namespace {

using Finding = CheckReport::Finding;
using Verdict = Finding::Verdict;

std::shared_ptr<const Walk> plainWalk(JointGraph joint) {
    const auto problem = std::make_shared<const Problem>(std::move(joint));
    return std::make_shared<const Walk>(problem, makePlan(problem->workload));
}

Finding findingAt(const JointGraph& joint, NodeId node, Verdict verdict, std::string subject,
                  std::string text) {
    return {verdict, std::move(subject), std::move(text), joint.names.path(node),
            joint.graph[node].origin.place};
}

Tensor moved(const Tensor& from, double step, const Tensor& direction) {
    std::vector<double> values = from.toDoubles();
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] += step * direction.at(static_cast<Index>(i));
    return {from.type(), values};
}

/// The gradient of a graph in f64, against finite differences of its output.
class GradientCheck {
public:
    GradientCheck(JointGraph wide, const std::stop_token& stop)
        : m_values(plainWalk(std::move(wide))), m_joint(m_values.walk().joint()), m_stop(stop),
          m_graph(m_joint.graph), m_output(m_joint.outputs[m_joint.chosen].node) {
        m_values.fill(stop);
        // What stop_gradient holds back must not move with the inputs either.
        for (ComputeNode& node : m_graph.nodes)
            if (node.op == &ops::stopGradient && m_joint.active[node.inputs[0].index()])
                if (const Tensor value = m_values.fetch(node.id))
                    freeze(node, value);
        m_workload = makeWorkload(m_graph, {&m_output, 1});
        m_executable.emplace(m_graph, m_workload, plainSchedule(m_workload));
        m_weights =
            m_joint.seed ? m_values.fetch(m_joint.seed) : Tensor::full(m_graph[m_output].type, 1);
        for (const Input& input : m_graph.inputs) {
            m_bindings.set(input.node, m_values.fetch(input.node));
            if (isFloat(m_graph[input.node].type.dtype)) {
                m_inputs.push_back(input.node);
                m_elements += m_graph[input.node].type.size();
            }
        }
    }

    Finding run() {
        const bool byElement = m_elements <= 200;
        const std::optional<Finding> fault = byElement ? tryElements() : tryDirections();
        if (fault)
            return *fault;
        return {Verdict::Passed, "finite differences",
                byElement
                    ? fmt::format("agree with the gradient in {}",
                                  m_elements == 1 ? "its one element"
                                                  : fmt::format("all {} elements", m_elements))
                    : fmt::format("agree with the gradient along {} random directions",
                                  directionCount())};
    }

    /// The first node whose own rule is refuted at today's values.
    std::optional<Finding> findFaultyOp() {
        for (auto i = m_joint.steps.size(); i-- > 0;) {
            const Step* step = &m_joint.steps[i];
            const ComputeNode& node = m_joint.graph[step->source];
            for (const Flow& flow :
                 step->rule == Rule::Transpose ? std::span(step->flows) : std::span<const Flow>()) {
                std::vector<Tensor> operands = m_values.fetch(node.inputs, m_stop);
                const Tensor at = operands[flow.position], w = randomDirection(m_random, node.type);
                const Tensor v = randomDirection(m_random, at.type(), scaleOf(at));
                InnerProduct slope;
                slope.add(v, LocalRule(m_joint.graph, node.id, operands).pull(flow.position, w));
                const auto found = refute(slope.value, [&](double length) {
                    operands[flow.position] = moved(at, length, v);
                    InnerProduct product;
                    product.add(w, LocalRule(m_joint.graph, node.id, operands).value());
                    return product;
                });
                if (found)
                    return findingAt(
                        m_joint, node.id, Verdict::Failed, fmt::format("rule of {}", node.op->name),
                        fmt::format("at {} it gives the slope {}, and finite differences give {}",
                                    definitionOf(m_joint, node.id), formatNumber(slope.value),
                                    formatNumber(*found)));
            }
        }
        return std::nullopt;
    }

    Finding checkClaim(const JointGraph::Claim& claim, double tolerance) {
        const Tensor claimed = m_values.fetch(claim.gradient), actual = gradientOf(claim.input);
        Finding finding{Verdict::Failed,
                        "claim for " + m_joint.names.label(claim.input),
                        {},
                        m_joint.names.path(claim.input),
                        claim.place};
        if (claimed.shape() != actual.shape()) {
            finding.text = fmt::format("it is {}, and the gradient is {}",
                                       toString(claimed.shape()), toString(actual.shape()));
            return finding;
        }
        const double scale = statisticsOf(actual).norm > 0 ? scaleOf(actual) : 1e-3;
        std::vector<Index> wrong;
        for (Index i = 0; i < actual.size(); ++i)
            if (const double gap = std::abs(claimed.at(i) - actual.at(i));
                std::isnan(gap) || gap > tolerance * (scale + std::abs(actual.at(i))))
                wrong.push_back(i);
        if (wrong.empty())
            return {Verdict::Passed, finding.subject, "it is the gradient", finding.path,
                    claim.place};
        const double ratio = claimed.at(wrong[0]) / actual.at(wrong[0]);
        finding.text =
            fmt::format("{}it says {}, and the gradient is {}",
                        actual.shape().empty()
                            ? ""
                            : fmt::format("{} of {} elements differ; at {} ", wrong.size(),
                                          actual.size(), formatElement(wrong[0], actual.shape())),
                        formatNumber(claimed.at(wrong[0])), formatNumber(actual.at(wrong[0])));
        if (wrong.size() > 1 && std::ranges::all_of(wrong, [&](Index i) {
                return std::abs(claimed.at(i) / actual.at(i) / ratio - 1) < 1e-4;
            }))
            finding.text += fmt::format("; each is {} times the gradient", formatNumber(ratio, 4));
        return finding;
    }

private:
    using Direction = std::vector<std::pair<NodeId, Tensor>>;

    Tensor gradientOf(NodeId input) {
        const NodeId gradient = m_joint.derivative[input.index()];
        return gradient ? m_values.fetch(gradient) : Tensor::full(m_graph[input].type, 0);
    }

    /// The gradient's slope and that of finite differences, if they differ.
    std::optional<std::pair<double, double>> tryDirection(const Direction& direction,
                                                          double scale) {
        InnerProduct slope;
        for (const auto& [input, v] : direction)
            slope.add(v, gradientOf(input));
        const auto found = refute(slope.value * scale, [&](double step) {
            if (step == 0 && m_here)
                return *m_here;
            for (const auto& [input, v] : direction)
                m_bindings.set(input, moved(m_values.fetch(input), step * scale, v));
            m_tape.load(*m_executable, m_bindings);
            m_tape.run(0, m_executable->schedule().size(), m_stop);
            InnerProduct product;
            product.add(m_weights, m_tape.read(m_output));
            m_here = step == 0 ? product : m_here;
            return product;
        });
        for (const auto& [input, v] : direction)
            m_bindings.set(input, m_values.fetch(input));
        return found ? std::optional(std::pair(slope.value, *found / scale)) : std::nullopt;
    }

    Finding mismatch(NodeId input, const std::string& where,
                     std::pair<double, double> slopes) const {
        return findingAt(m_joint, input, Verdict::Failed, "finite differences",
                         fmt::format("{} they give {}, and the gradient gives {}", where,
                                     formatNumber(slopes.second), formatNumber(slopes.first)));
    }

    std::optional<Finding> tryElements() {
        for (const NodeId input : m_inputs) {
            const Tensor at = m_values.fetch(input);
            for (Index i = 0; i < at.size(); ++i)
                if (const auto slopes =
                        tryDirection({{input, Tensor::unit(at.type(), i)}}, scaleOf(at)))
                    return mismatch(
                        input, "for " + m_joint.names.label(input) + formatElement(i, at.shape()),
                        *slopes);
        }
        return std::nullopt;
    }

    std::size_t directionCount() const { return std::clamp<std::size_t>(m_inputs.size(), 4, 24); }

    /// Each direction moves one input, or a run of them if they are many.
    std::optional<Finding> tryDirections() {
        for (std::size_t round = 0, rounds = directionCount(); round < rounds; ++round) {
            const std::size_t first = m_inputs.size() * round / rounds;
            const std::size_t end = std::max(first + 1, m_inputs.size() * (round + 1) / rounds);
            Direction direction;
            for (const NodeId input : std::span(m_inputs).subspan(first, end - first))
                direction.emplace_back(input, randomDirection(m_random, m_graph[input].type,
                                                              scaleOf(m_values.fetch(input))));
            if (const auto slopes = tryDirection(direction, 1))
                return mismatch(m_inputs[first],
                                fmt::format("along a random direction in {}{}",
                                            m_joint.names.label(m_inputs[first]),
                                            end - first > 1 ? " and the inputs after it" : ""),
                                *slopes);
        }
        return std::nullopt;
    }

    ValueCache m_values;
    const JointGraph& m_joint;
    std::stop_token m_stop;
    Graph m_graph;
    NodeId m_output;
    Bindings m_bindings{m_graph};
    Workload m_workload;
    std::optional<Executable> m_executable;
    ReverseTape m_tape;
    Tensor m_weights;
    std::vector<NodeId> m_inputs;
    Index m_elements = 0;
    std::optional<InnerProduct> m_here;
    std::mt19937 m_random;
};

/// ⟨w, Jv⟩ against ⟨Jᵀw, v⟩, for all inputs at once.
Finding compareModes(Program program, const std::string& output) {
    GraphBuilder& builder = *program.builder;
    builder.setNodeLimit(SIZE_MAX);
    std::mt19937 random;
    const auto named = std::ranges::find(program.outputs, output, &Program::Output::name);
    const Value y = (named == program.outputs.end() ? program.outputs[0] : *named).value;
    const Value w = builder.constant(randomDirection(random, y.type()));
    std::vector<Value> inputs, v;
    for (const Input& input : builder.inputs())
        inputs.emplace_back(builder, input.node);
    for (const Value input : inputs)
        v.push_back(builder.constant(randomDirection(random, input.type())));
    Linearization pass(builder, builder.keys().beginPass(Mode::Forward, {}, {}), inputs, {y});
    Finding finding{Verdict::Passed, "forward against reverse mode", "⟨w, Jv⟩ equals ⟨Jᵀw, v⟩"};
    InnerProduct forward, reverse;
    try {
        if (const Value tangent = pass.push(v)[0])
            forward.add(valueOf(w), wideValueOf(tangent));
    } catch (const Error& error) {
        return {Verdict::Noted, finding.subject, error.what(), {}, error.place()};
    }
    std::vector<Value> terms{builder.literal(0)};
    const std::vector<Value> pulled = pass.pull({&w, 1});
    for (std::size_t i = 0; i < pulled.size(); ++i)
        if (pulled[i])
            terms.push_back(ops::sum(pulled[i] * v[i]));
    const Tensor sums = wideValueOf(ops::stack(terms));
    reverse.add(Tensor::full(sums.type(), 1), sums);
    if (!forward.agreesWith(reverse))
        return {Verdict::Failed, finding.subject,
                fmt::format("⟨w, Jv⟩ is {}, and ⟨Jᵀw, v⟩ is {}", formatNumber(forward.value),
                            formatNumber(reverse.value))};
    return finding;
}

/// Notes kinks and non-finite values, in the file's own precision. Returns whether there is a kink.
bool inspectValues(ValueCache& values, std::vector<Finding>& findings,
                   const std::stop_token& stop) {
    const JointGraph& joint = values.walk().joint();
    const bool broken = std::ranges::any_of(joint.graph.inputs, [&](const Input& input) {
        const auto statistics = values.statistics(joint.derivative[input.node.index()]);
        return statistics && !statistics->finite();
    });
    for (const NonFiniteOrigin& origin : findNonFiniteOrigins(values, stop))
        findings.push_back({broken ? Verdict::Failed : Verdict::Noted, "non-finite value",
                            origin.text(), joint.names.path(origin.node), origin.place});
    int kinked = 0;
    for (const ComputeNode& node : joint.graph.nodes) {
        const Tensor mask =
            joint.primal[node.id.index()] ? kinkMask(values, node.id, stop) : Tensor();
        const Index count =
            mask ? std::count(mask.data<std::uint8_t>(), mask.data<std::uint8_t>() + mask.size(), 1)
                 : 0;
        if (count > 0)
            findings.push_back(
                findingAt(joint, node.id, Verdict::Noted, "kink",
                          fmt::format("{} has no derivative at {}, so a convention is used",
                                      definitionOf(joint, node.id),
                                      mask.size() == 1
                                          ? "this point"
                                          : fmt::format("{} of {} elements", count, mask.size()))));
        if (count > 0 && ++kinked == 12)
            break;
    }
    return kinked > 0;
}

/// The graph at a point nearby, which is almost surely on no kink.
JointGraph nudged(JointGraph joint) {
    std::mt19937 random;
    for (Input& input : joint.graph.inputs)
        if (const Tensor at = materialize(input.initializer); isFloat(at.dtype()))
            input.initializer = {moved(at, 1e-3, randomDirection(random, at.type(), scaleOf(at)))};
    return joint;
}

} // namespace

bool CheckReport::passed() const {
    return std::ranges::count(findings, Verdict::Failed, &Finding::verdict) == 0;
}

CheckReport checkDerivatives(const std::function<Program()>& read, DerivativeRequest request,
                             const std::stop_token& stop) {
    if (std::exchange(request.mode, Mode::Reverse) == Mode::Forward)
        request.seed = {};
    JointGraph joint = differentiate(read(), request);
    joint.requireOutputs();
    CheckReport report;
    std::vector<Finding>& findings = report.findings;
    bool kinked = false;
    {
        ValueCache values(plainWalk(joint));
        values.fill(stop);
        Program program = read();
        findings = checkCustomRules(program, stop);
        for (Finding& finding : findings)
            for (const ComputeNode& node : joint.graph.nodes)
                if (finding.path.empty() && finding.place && node.origin.place == finding.place &&
                    node.op == &ops::identity)
                    finding.path = joint.names.path(node.id);
        kinked = inspectValues(values, findings, stop);
    }
    const bool single = std::ranges::count(joint.graph.nodes, DType::F32,
                                           [](const ComputeNode& n) { return n.type.dtype; }) > 0;
    widen(joint.graph);
    GradientCheck gradient(joint, stop);
    if (report.passed()) {
        Finding differences = gradient.run();
        if (differences.verdict == Verdict::Failed && kinked &&
            GradientCheck(nudged(joint), stop).run().verdict == Verdict::Passed)
            differences = {Verdict::Passed, differences.subject,
                           "agree with the gradient just beside the kinks"};
        if (const auto op =
                differences.verdict == Verdict::Failed ? gradient.findFaultyOp() : std::nullopt)
            findings.push_back(*op);
        findings.push_back(differences);
        findings.push_back(compareModes(read(), request.output));
    }
    for (const JointGraph::Claim& claim : joint.claims)
        findings.push_back(gradient.checkClaim(claim, single ? 1e-4 : 1e-6));
    std::ranges::stable_sort(findings, std::greater(), &Finding::verdict);
    return report;
}

} // namespace tapewalk
