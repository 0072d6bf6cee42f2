// By the chain rule, a gradient is right if each op's rule is right at that op's own operands. One
// op neither saturates nor magnifies as a whole program can, so finite differences can usually
// judge it when they cannot judge the program. An op has the same rule at every use, so a few uses
// do.

#include "engine/checking/derivatives/checks.h"
#include "engine/checking/derivatives/differences.h"
#include "engine/debugger/explanation.h"
#include "engine/debugger/local_rule.h"
#include "engine/execution/evaluate.h"
#include "engine/tensor/number_text.h"
#include "engine/tensor/statistics.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace tapewalk {
namespace {

constexpr std::size_t usesOfEachOp = 4;

/// Whether a derivative flows through a node, in the outermost pass or in an inner one.
std::vector<bool> differentiatedNodes(const JointGraph& joint) {
    std::vector<bool> flows = joint.active;
    for (const KeyTable::Entry& entry : joint.graph.keys.entries)
        if (entry.primal)
            flows[entry.primal.index()] = true;
    for (const ComputeNode& node : joint.graph.nodes)
        if (!joint.seed && joint.primal[node.id.index()] && node.hasBackwardRule())
            for (const NodeId input : node.inputs)
                flows[node.id.index()] = flows[node.id.index()] || flows[input.index()];
    return flows;
}

class OperationCheck {
public:
    OperationCheck(const JointGraph& joint, const std::stop_token& stop)
        : m_joint(joint), m_stop(stop), m_flows(differentiatedNodes(joint)) {}

    Finding run() {
        const std::vector<NodeId> nodes = sample();
        std::vector<NodeId> operands;
        for (const NodeId node : nodes)
            std::ranges::copy(m_joint.graph[node].inputs, std::back_inserter(operands));
        const std::vector<Tensor> values =
            evaluate(m_joint.graph, operands, Bindings(m_joint.graph), m_stop);
        // An op that is saturated at all those uses is then tried on operands of an ordinary size.
        for (const bool rescale : {false, true}) {
            auto next = values.begin();
            for (const NodeId id : nodes) {
                const ComputeNode& node = m_joint.graph[id];
                const auto first = std::exchange(next, next + std::ssize(node.inputs));
                if (rescale && m_confirmed[node.op->name])
                    continue;
                std::vector<Tensor> given(first, next);
                for (std::size_t i = 0; rescale && i < given.size(); ++i)
                    if (m_flows[node.inputs[i].index()])
                        given[i] = scaledBy(given[i], 1 / scaleOf(given[i]));
                if (const std::optional<Finding> fault = check(node, given))
                    return *fault;
            }
        }
        return summary();
    }

private:
    using Outcome = MeasuredSlope::Outcome;

    /// For each op, uses that are spread evenly through the graph.
    std::vector<NodeId> sample() const {
        std::map<std::string_view, std::vector<NodeId>> uses;
        const auto flows = [&](NodeId id) { return m_flows[id.index()]; };
        for (const ComputeNode& node : m_joint.graph.nodes)
            if (flows(node.id) && std::ranges::any_of(node.inputs, flows) &&
                (!m_joint.seed || m_joint.derivative[node.id.index()]))
                uses[node.op->name].push_back(node.id);
        std::vector<NodeId> nodes;
        for (const auto& [name, all] : uses)
            for (std::size_t i = 0, count = std::min(usesOfEachOp, all.size()); i < count; ++i)
                nodes.push_back(all[i * all.size() / count]);
        std::ranges::sort(nodes);
        return nodes;
    }

    std::optional<Finding> check(const ComputeNode& node, const std::vector<Tensor>& operands) {
        bool& confirmed = m_confirmed[node.op->name];
        const LocalRule rule(m_joint.graph, node.id, operands);
        if (const Tensor kinks = rule.kinks(); kinks && statisticsOf(kinks).max > 0)
            return {};
        Graph alone;
        ComputeNode copy = node;
        for (std::size_t i = 0; i < operands.size(); ++i) {
            ComputeNode& leaf = alone.nodes.emplace_back(m_joint.graph[node.inputs[i]]);
            copy.inputs[i] = leaf.id = NodeId(i);
            if (!leaf.isLiteral())
                freeze(leaf, operands[i]);
        }
        copy.id = NodeId(alone.size());
        Probe probe(alone, {alone.nodes.emplace_back(std::move(copy)).id}, m_stop);
        // A stack may have thousands of operands, which all have the same rule.
        for (std::size_t i = 0, tried = 0; i < operands.size() && tried < 3; ++i) {
            if (!m_flows[node.inputs[i].index()] || alone.nodes[i].isLiteral())
                continue;
            ++tried;
            const auto [slope, found] = measure(rule, probe, i);
            confirmed |= found.outcome == Outcome::Agrees;
            if (found.outcome == Outcome::Differs &&
                measure(rule, probe, i).second.outcome == Outcome::Differs)
                return Finding{Finding::Verdict::Failed, Finding::Kind::WrongRule,
                               fmt::format("rule of {}", node.op->name),
                               fmt::format("At {}, along a random direction, it gives the slope "
                                           "{} and finite differences give {}.",
                                           definitionOf(m_joint, node.id), formatNumber(slope),
                                           formatNumber(found.value))}
                    .at(m_joint, node.id);
        }
        return {};
    }

    /// The rule's slope along a random direction in one operand, and that of finite differences.
    std::pair<double, MeasuredSlope> measure(const LocalRule& rule, Probe& probe,
                                             std::size_t operand) {
        const Tensor w = randomWeights(m_random, probe.values()[0].shape());
        const Tensor v = randomDirection(m_random, probe.leaf(NodeId(operand)));
        const Tensor pulled = rule.pull(operand, w);
        InnerProduct slope;
        slope.add(v, pulled);
        const MeasuredSlope found =
            measureSlope(probe, {&w, 1}, {{NodeId(operand), v}}, slope.value);
        // A slope may overflow or underflow although the rule is right.
        const bool inRange =
            std::isfinite(slope.value) && std::abs(found.value) / scaleOf(v) > underflow;
        return {slope.value,
                found.outcome == Outcome::Differs && !inRange ? MeasuredSlope() : found};
    }

    Finding summary() const {
        std::vector<std::string_view> confirmed, open;
        for (const auto& [name, agrees] : m_confirmed)
            (agrees ? confirmed : open).push_back(name);
        std::string text = confirmed.empty()
                               ? "Finite differences contradict no built-in rule."
                               : fmt::format("Taken one at a time, the rules of these operations "
                                             "agree with finite differences: {}.",
                                             fmt::join(confirmed, ", "));
        if (!open.empty())
            text += fmt::format(" They cannot measure {}.", fmt::join(open, ", "));
        return {open.empty() ? Finding::Verdict::Passed : Finding::Verdict::Noted,
                open.empty() ? Finding::Kind::None : Finding::Kind::Undecided, "built-in rules",
                std::move(text)};
    }

    const JointGraph& m_joint;
    std::stop_token m_stop;
    std::vector<bool> m_flows;
    std::map<std::string_view, bool> m_confirmed;
    std::mt19937 m_random;
};

} // namespace

Finding checkOperations(const JointGraph& joint, const std::stop_token& stop) {
    return OperationCheck(joint, stop).run();
}

} // namespace tapewalk
