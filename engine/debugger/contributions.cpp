// A flow gives what one edge adds to an element. The op's own rule, applied to a unit vector, then
// splits that among the elements of the incoming derivative. A split is kept only if it adds up to
// what the flow really added, so the terms always sum to the number that they explain.

#include "engine/debugger/contributions.h"

#include "engine/debugger/local_rule.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace tapewalk {
namespace {

struct Share {
    const Step* step = nullptr;
    const Flow* flow = nullptr;
    Contribution whole;
};

double weightOf(const Contribution& term) {
    return std::isfinite(term.amount) ? std::abs(term.amount) : HUGE_VAL;
}

/// Keeps the `limit` weightiest items, in order, and counts the rest into `result`.
template <typename Item, typename Term>
void keepWeightiest(std::vector<Item>& items, std::size_t limit, Term termOf,
                    Contributions& result) {
    std::ranges::stable_sort(items, std::greater(),
                             [&](const Item& item) { return weightOf(std::invoke(termOf, item)); });
    for (; items.size() > limit; items.pop_back()) {
        ++result.omitted;
        result.omittedAmount += std::invoke(termOf, items.back()).amount;
    }
}

std::vector<Share> sharesOf(ValueCache& values, NodeId node, Index element,
                            const std::stop_token& stop) {
    const JointGraph& joint = values.walk().joint();
    const Timeline& timeline = values.walk().timeline();
    const bool reverse = joint.mode == Mode::Reverse;
    std::vector<Share> shares;
    std::vector<NodeId> holders;
    std::size_t previous = 0;
    for (const Timeline::Write& write : timeline.writes(node)) {
        if (std::exchange(previous, write.step) == write.step)
            continue;
        for (const Flow& flow : timeline.flowsOf(write.step)) {
            const Step& step = joint.steps[timeline.events()[write.step].step];
            if ((reverse ? flow.operand : step.source) != node)
                continue;
            shares.push_back(
                {&step, &flow, {.from = reverse ? step.source : flow.operand, .step = write.step}});
            holders.push_back(flow.contribution);
        }
    }
    // In batches, so that a weight with many readers does not hold all their contributions at once.
    const auto batch =
        static_cast<std::size_t>(std::max<Index>((64 << 20) / joint.graph[node].type.bytes(), 1));
    for (std::size_t first = 0; first < holders.size(); first += batch) {
        std::size_t at = first;
        for (const Tensor& tensor : values.fetch(
                 std::span(holders).subspan(first, std::min(batch, holders.size() - first)), stop))
            shares[at++].whole.amount =
                tensor.at(broadcastPosition(element, joint.graph[node].type.shape, tensor.shape()));
    }
    return shares;
}

/// The elements of the incoming derivative on which `element` depends, each with its local slope.
std::vector<std::pair<Index, double>> slopesOf(const Share& share, Index element,
                                               ValueCache& values, const std::stop_token& stop) {
    const JointGraph& joint = values.walk().joint();
    const ComputeNode& source = joint.graph[share.step->source];
    const TensorType& operand = joint.graph[share.flow->operand].type;
    const std::size_t position = share.flow->position;
    const bool reverse = joint.mode == Mode::Reverse;
    const LocalRule rule(joint.graph, source.id, values.fetch(source.inputs, stop));
    std::vector<std::pair<Index, double>> slopes;
    if (source.op->elementwise) {
        // Here a slope of zero is worth showing: it is a gate that is shut.
        const Tensor locals = rule.push(position, Tensor::full(operand, 1));
        if (!reverse || operand.size() == locals.size())
            return {
                {reverse ? element : broadcastPosition(element, source.type.shape, operand.shape),
                 locals.at(element)}};
        for (Index at = 0; at < locals.size(); ++at)
            if (broadcastPosition(at, source.type.shape, operand.shape) == element)
                slopes.emplace_back(at, locals.at(at));
        return slopes;
    }
    const Tensor locals = reverse ? rule.push(position, Tensor::unit(operand, element))
                                  : rule.pull(position, Tensor::unit(source.type, element));
    for (Index at = 0, size = locals.size(); at < size; ++at)
        if (const double local = locals.at(at); local != 0)
            slopes.emplace_back(at, local);
    return slopes;
}

std::vector<Contribution> termsOf(const Share& share, Index element, ValueCache& values,
                                  const std::stop_token& stop) {
    if (share.step->rule != Rule::Transpose && share.step->rule != Rule::Jvp)
        return {share.whole};
    const Tensor incoming = values.fetch({&share.flow->incoming, 1}, stop).front();
    std::vector<Contribution> terms;
    double sum = 0;
    double size = 0;
    for (const auto& [at, local] : slopesOf(share, element, values, stop)) {
        terms.push_back({share.whole.from, at, incoming.at(at), local, incoming.at(at) * local,
                         share.whole.step});
        sum += terms.back().amount;
        size += std::abs(terms.back().amount);
    }
    const double amount = share.whole.amount;
    const double tolerance = incoming.dtype() == DType::F32 ? 1e-3 : 1e-9;
    const bool agrees = std::isfinite(sum)
                            ? std::abs(sum - amount) <= tolerance * size
                            : sum == amount || (std::isnan(sum) && std::isnan(amount));
    return agrees ? terms : std::vector{share.whole};
}

} // namespace

Contributions contributionsTo(ValueCache& values, NodeId node, Index element, std::size_t limit,
                              const std::stop_token& stop) {
    const JointGraph& joint = values.walk().joint();
    Contributions result;
    const NodeId derivative = joint.derivative[node.index()];
    if (!derivative)
        return result;
    result.total = values.fetch({&derivative, 1}, stop).front().at(element);
    if (node == (joint.mode == Mode::Reverse ? joint.outputs[joint.chosen].node : joint.direction))
        result.terms.push_back({.amount = values.fetch(joint.seed).at(element)});
    std::vector<Share> shares = sharesOf(values, node, element, stop);
    keepWeightiest(shares, limit, &Share::whole, result);
    for (const Share& share : shares) {
        throwIfStopped(stop);
        std::ranges::copy(termsOf(share, element, values, stop), std::back_inserter(result.terms));
        keepWeightiest(result.terms, limit, std::identity(), result);
    }
    return result;
}

std::vector<NodeId> pathsToSeed(const JointGraph& joint, NodeId node) {
    const bool reverse = joint.mode == Mode::Reverse;
    std::vector<bool> reached(joint.graph.size());
    reached[node.index()] = true;
    std::vector<NodeId> nodes{node};
    // Derivatives flow in the order of the steps, so their paths are found against it.
    for (const Step& step : std::views::reverse(joint.steps))
        for (const Flow& flow : step.flows) {
            const auto [from, to] = reverse ? std::pair(step.source, flow.operand)
                                            : std::pair(flow.operand, step.source);
            if (reached[to.index()] && !reached[from.index()]) {
                reached[from.index()] = true;
                nodes.push_back(from);
            }
        }
    return nodes;
}

} // namespace tapewalk
