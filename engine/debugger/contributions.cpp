// A flow gives what one edge adds to an element. The links between the op's cells then
// split that among the elements of the incoming derivative. A split is kept only if it adds up to
// what the flow really added, so the terms always sum to the number that they explain.

#include "engine/debugger/contributions.h"

#include "engine/debugger/cell_links.h"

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

std::vector<Contribution> termsOf(const Share& share, Index element, ValueCache& values,
                                  const std::stop_token& stop) {
    if (share.step->rule != Rule::Transpose && share.step->rule != Rule::Jvp)
        return {share.whole};
    const Tensor incoming = values.fetch({&share.flow->incoming, 1}, stop).front();
    std::vector<Contribution> terms;
    double sum = 0;
    double size = 0;
    const JointGraph& joint = values.walk().joint();
    const ComputeNode& source = joint.graph[share.step->source];
    const CellLinks links(joint.graph, source.id, values.fetch(source.inputs, stop));
    for (const CellLink& link : joint.mode == Mode::Reverse
                                    ? links.from(share.flow->position, element)
                                    : links.into(share.flow->position, element)) {
        const double arriving = incoming.at(link.cell);
        terms.push_back({share.whole.from, link.cell, arriving, link.slope, arriving * link.slope,
                         share.whole.step});
        sum += terms.back().amount;
        size += std::abs(terms.back().amount);
    }
    return addsUpTo(share.whole.amount, sum, size, incoming.dtype()) ? terms
                                                                     : std::vector{share.whole};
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
