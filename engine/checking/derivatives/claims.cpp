#include "engine/checking/derivatives/checks.h"
#include "engine/checking/derivatives/probe.h"
#include "engine/tensor/number_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tapewalk {
namespace {

/// Whether numbers that were brought in from elsewhere may have been computed in f32.
bool looksSingle(const ComputeNode& node, const Tensor& value) {
    return node.isLeaf() && value.cast(DType::F32).cast(DType::F64).identicalTo(value);
}

std::string describeWrongClaim(const Tensor& claimed, const Tensor& actual,
                               std::span<const Index> wrong) {
    const Index first = wrong[0];
    std::string text =
        fmt::format("{} says {}, and the gradient is {}.",
                    actual.shape().empty()
                        ? "It"
                        : fmt::format("It is wrong in {} of {} elements. At {} it", wrong.size(),
                                      actual.size(), formatElement(first, actual.shape())),
                    formatNumber(claimed.at(first)), formatNumber(actual.at(first)));
    const double ratio = claimed.at(first) / actual.at(first);
    if (wrong.size() > 1 && std::ranges::all_of(wrong, [&](Index i) {
            return std::abs(claimed.at(i) / actual.at(i) / ratio - 1) < 1e-4;
        }))
        text +=
            fmt::format(" Each wrong element is {} times the gradient.", formatNumber(ratio, 4));
    return text;
}

/// Why a claim cannot be right, whatever its numbers. Empty if it can.
std::string obstacleTo(const JointGraph& joint, const JointGraph::Claim& claim,
                       const std::vector<bool>& feedsOutput) {
    const Shape &claimed = joint.graph[claim.gradient].type.shape,
                &expected = joint.graph[claim.value].type.shape;
    const std::string& name = joint.names.label(claim.value);
    if (claimed != expected)
        return fmt::format("It has the shape {}, but a gradient has the shape of its value, and {} "
                           "has the shape {}.",
                           toString(claimed), name, toString(expected));
    if (!joint.active[claim.value.index()] && feedsOutput[claim.value.index()])
        return fmt::format("No gradient is computed for {0}, because none flows from it to an "
                           "input. To get one, make {0} an input, with input(…).",
                           name);
    return {};
}

} // namespace

std::vector<Finding> checkClaims(const JointGraph& joint, bool single,
                                 const std::stop_token& stop) {
    std::vector<Finding> findings;
    if (joint.claims.empty())
        return findings;
    const std::vector<bool> feedsOutput = ancestryOf(joint.graph, joint.outputs[joint.chosen].node);
    Graph graph{.nodes = joint.graph.nodes, .inputs = joint.graph.inputs};
    std::vector<NodeId> results;
    std::vector<ComparedPair> pairs;
    for (const JointGraph::Claim& claim : joint.claims) {
        findings.push_back({Finding::Verdict::Failed, Finding::Kind::WrongClaim,
                            "claim for " + joint.names.label(claim.value),
                            obstacleTo(joint, claim, feedsOutput), joint.names.path(claim.value),
                            claim.place});
        if (!findings.back().text.empty())
            continue;
        NodeId gradient = joint.derivative[claim.value.index()];
        if (!gradient) {
            gradient = NodeId(graph.size());
            const TensorType& type = joint.graph[claim.value].type;
            freeze(graph.nodes.emplace_back(ComputeNode{.id = gradient, .type = type}),
                   Tensor::full(type, 0));
        }
        pairs.push_back({results.size(), results.size() + 1, 1e-6, claim.rounding});
        results.insert(results.end(), {claim.gradient, gradient});
    }
    Probe probe(graph, results, stop);
    for (const ComparedPair& pair : pairs)
        single = single || (!pair.absolute &&
                            looksSingle(graph[results[pair.tested]], probe.values()[pair.tested]));
    const std::vector<Comparison> comparisons =
        compareResults(probe, pairs, single ? Probe::singleNoise : Probe::doubleNoise);
    std::size_t next = 0;
    for (Finding& finding : findings) {
        if (!finding.text.empty())
            continue;
        const ComparedPair& pair = pairs[next];
        const Comparison& comparison = comparisons[next++];
        if (!comparison.wrong.empty()) {
            finding.text = describeWrongClaim(probe.values()[pair.tested],
                                              probe.values()[pair.reference], comparison.wrong);
            continue;
        }
        const bool finite = comparison.unknown.empty();
        finding.verdict = finite ? Finding::Verdict::Passed : Finding::Verdict::Noted;
        finding.kind = finite ? Finding::Kind::None : Finding::Kind::Undecided;
        finding.text = !finite ? "It cannot be checked where the gradient is not finite."
                       : comparison.withinRounding > 0
                           ? "It is the gradient, as far as rounding error allows us to tell."
                       : pair.absolute ? "It is the gradient, to the digits that were typed."
                                       : "It is the gradient.";
    }
    return findings;
}

} // namespace tapewalk
