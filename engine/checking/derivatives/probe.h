#pragma once

// Graphs that are run again and again at nearby points, and that know their own rounding error.

#include "engine/execution/reverse_tape.h"
#include "engine/graph/graph_builder.h"

#include <functional>

namespace tapewalk {

/// Runs each input's recipe once, so that copies of the graph share the values.
void materializeInputs(Graph& graph);
bool hasSinglePrecision(const Graph& graph);
/// Makes every float of a graph an f64. Its leaves keep their values.
void widen(Graph& graph);
/// Turns a node into a constant leaf.
void freeze(ComputeNode& node, const Tensor& value);
/// For each node, whether it is `root` or `root` is computed from it.
std::vector<bool> ancestryOf(const Graph& graph, NodeId root);
/// For each of `nodes`, whose ops can have kinks: how many elements are on one, and of how many.
std::vector<std::pair<Index, Index>> countKinks(Graph graph, std::span<const NodeId> nodes,
                                                const std::stop_token& stop);

/// Below this size, numbers are about to lose their digits.
constexpr double underflow = 1e-290;

/// How far some leaves move for a step of 1.
using Direction = std::vector<std::pair<NodeId, Tensor>>;

/// Some results of an f64 graph, compiled once. The graph must outlive it.
class Probe {
public:
    /// How much a shaken run disturbs each value, relative to its size. It is well above the
    /// rounding error of one op in f64, or in f32.
    static constexpr double doubleNoise = 0x1p-46, singleNoise = 0x1p-21;
    static constexpr int shakenRuns = 6;

    Probe(const Graph& graph, std::vector<NodeId> results, std::stop_token stop);
    ~Probe();

    Tensor leaf(NodeId node) const;
    void set(NodeId leaf, const Tensor& value);

    /// The results at the present point.
    const std::vector<Tensor>& values();
    /// The results at a point nearby. The present point stays as it is.
    std::vector<Tensor> moved(const Direction& direction, double step);
    /// The results when every op rounds at random, differently for each `run`. Comparisons come out
    /// as in values(). How far the results stray shows how much of them is rounding error.
    std::vector<Tensor> shaken(int run, double noise = doubleNoise);
    /// A generous estimate of the rounding error in each element of values().
    const std::vector<Tensor>& errors();

private:
    struct Compiled;
    struct Shaken;

    const Graph& m_graph;
    std::stop_token m_stop;
    std::unique_ptr<Compiled> m_plain;
    std::unique_ptr<Shaken> m_shaken;
    std::vector<Tensor> m_values;
    std::vector<Tensor> m_errors;
};

/// Two results of a probe that should be equal, element by element.
struct Comparison {
    /// The elements that differ by more than the tolerance and their own rounding error.
    std::vector<Index> wrong;
    /// Those that differ by more than the tolerance, which rounding may explain.
    Index withinRounding = 0;
    /// Those at which the reference is not finite.
    std::vector<Index> unknown;
    /// Whether some element that is not zero agrees.
    bool informative = false;
};

struct ComparedPair {
    /// Positions among a probe's results, whose sizes are equal.
    std::size_t tested = 0;
    std::size_t reference = 0;
    /// The tolerance, as a share of each element and in itself. The second may be no tensor.
    double relative = 0;
    Tensor absolute;
};

/// Judges each element by its own rounding error, which is estimated only if some differ.
std::vector<Comparison> compareResults(Probe& probe, std::span<const ComparedPair> pairs,
                                       double noise = Probe::doubleNoise);

} // namespace tapewalk
