// At any one position a plan holds some values, and must later rebuild whatever else is read. If a
// held byte costs p, the cheapest choice is a minimum cut. Each value v has two vertices:
//
//     source → redo(v)   flops(v)        cut: v is recomputed
//     redo(v) → need(v)  p × bytes(v)    cut: v is held
//     need(u) → redo(v)  ∞               for each operand u
//     need(v) → sink     ∞               if v is read later
//
// A plan that holds at most B bytes there recomputes at least cut − p × B, for every p. The best p
// is the slope between the keep-sets on either side of B, so each cut tries that slope.

#include "engine/checkpointing/pricing.h"

#include <boost/graph/boykov_kolmogorov_max_flow.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace tapewalk {
namespace {

double slopeBetween(const KeepSet& under, const KeepSet& over) {
    return static_cast<double>(under.flops - over.flops) /
           static_cast<double>(over.bytes - under.bytes);
}

/// For each position of the backward pass, the FLOPs that a keep-set has yet to spend, and the
/// price of all that is then resident.
std::vector<double> costsAlong(const Usage& usage, const KeepSet& set, double price) {
    const Workload& workload = usage.workload();
    std::vector<double> shares(workload.tasks.size());
    for (const TaskId id : set.values)
        shares[id.index()] = price * static_cast<double>(workload[id].bytes);
    for (const TaskId id : set.rebuilt)
        shares[id.index()] = static_cast<double>(workload[id].flops);
    std::vector<double> costs(workload.tasks.size());
    for (std::size_t i = 0; i < workload.forwardCount; ++i)
        costs[usage.horizon(TaskId(i))] += shares[i];
    double ahead = 0;
    for (std::size_t at = costs.size(); at-- > workload.forwardCount;) {
        const double ending = costs[at];
        costs[at] = ahead + price * static_cast<double>(usage.fixedDuring(at));
        for (const TaskId operand : reads(workload.tasks[at]))
            costs[at] -= usage.horizon(operand) > at ? shares[operand.index()] : 0;
        ahead += ending;
    }
    return costs;
}

} // namespace

std::optional<std::size_t> dearestPosition(const Usage& usage, const Pricing& pricing) {
    const std::size_t first = usage.workload().forwardCount;
    if (pricing.lowerBound == 0 || first == usage.workload().tasks.size())
        return std::nullopt;
    const double price = slopeBetween(pricing.under, pricing.over);
    const std::vector<double> under = costsAlong(usage, pricing.under, price);
    const std::vector<double> over = costsAlong(usage, pricing.over, price);
    return std::ranges::max(std::views::iota(first, under.size()), {},
                            [&](std::size_t at) { return std::min(under[at], over[at]); });
}

class BytePricer::Network {
public:
    Network(const Usage& usage, std::size_t position) : m_workload(usage.workload()) {
        findValues(usage, position);
        connect();
    }

    KeepSet holdNothing() const {
        KeepSet set;
        for (const Candidate& value : m_values)
            rebuild(set, value);
        return set;
    }

    KeepSet holdEverything() const {
        KeepSet set;
        for (const Candidate& value : m_values) {
            if (value.read)
                hold(set, value);
        }
        return set;
    }

    std::pair<KeepSet, Offer> cut(double price) {
        // Whole numbers keep the flow exact, and rounding them down keeps the bound true.
        const double scale = 0x1p52 / static_cast<double>(m_totalFlops);
        const auto scaled = [&](double flops) {
            return static_cast<Index>(std::min(flops * scale, 0x1p53));
        };
        for (const Candidate& value : m_values) {
            const Task& task = m_workload[value.id];
            m_capacities[value.redoEdge] = scaled(static_cast<double>(task.flops));
            m_capacities[value.holdEdge] = scaled(price * static_cast<double>(task.bytes));
        }
        const auto edges = get(boost::edge_index, m_graph);
        const auto vertices = get(boost::vertex_index, m_graph);
        std::vector<Index> residuals(m_capacities.size());
        std::vector<boost::default_color_type> sides(num_vertices(m_graph));
        const Index flow = boost::boykov_kolmogorov_max_flow(
            m_graph, boost::make_iterator_property_map(m_capacities.begin(), edges),
            boost::make_iterator_property_map(residuals.begin(), edges),
            boost::make_iterator_property_map(m_reverses.begin(), edges),
            boost::make_iterator_property_map(sides.begin(), vertices), vertices, source, sink);

        KeepSet set;
        for (std::size_t i = 0; i < m_values.size(); ++i) {
            if (sides[redo(i)] != boost::black_color)
                rebuild(set, m_values[i]);
            else if (sides[need(i)] != boost::black_color)
                hold(set, m_values[i]);
        }
        return {std::move(set), Offer{price, static_cast<double>(flow) / scale}};
    }

private:
    using FlowGraph = boost::compressed_sparse_row_graph<boost::directedS>;
    using FlowEdge = FlowGraph::edge_descriptor;

    struct Candidate {
        TaskId id;
        bool read = false;
        std::size_t redoEdge = 0;
        std::size_t holdEdge = 0;
    };

    static constexpr std::size_t source = 0;
    static constexpr std::size_t sink = 1;
    static constexpr Index infinite = Index{1} << 60;
    static std::size_t redo(std::size_t value) { return 2 * value + 2; }
    static std::size_t need(std::size_t value) { return 2 * value + 3; }

    void hold(KeepSet& set, const Candidate& value) const {
        set.values.push_back(value.id);
        set.bytes += m_workload[value.id].bytes;
    }

    void rebuild(KeepSet& set, const Candidate& value) const {
        set.rebuilt.push_back(value.id);
        set.flops += m_workload[value.id].flops;
    }

    /// The values that are read after the position, and those that they come from. The operands of
    /// the task at the position are there under every plan, and take no part.
    void findValues(const Usage& usage, std::size_t position) {
        std::vector<bool> given(m_workload.tasks.size());
        for (const TaskId operand : reads(m_workload.tasks[position]))
            given[operand.index()] = true;
        std::vector<bool> feeds(m_workload.tasks.size());
        for (std::size_t i = position; i-- > 0;) {
            const TaskId id(i);
            const bool read =
                !usage.readers(id).empty() && usage.readers(id).back().index() > position;
            if (given[i] || !isReplayable(m_workload, id) || !(read || feeds[i]))
                continue;
            m_values.push_back({id, read});
            m_totalFlops += m_workload[id].flops;
            for (const TaskId operand : reads(m_workload[id]))
                feeds[operand.index()] = true;
        }
        std::ranges::reverse(m_values);
    }

    /// Calls `edge(from, to)`, which returns the edge's index, for each edge.
    template <typename AddEdge>
    void forEachEdge(AddEdge edge) {
        for (std::size_t i = 0; i < m_values.size(); ++i) {
            Candidate& value = m_values[i];
            value.redoEdge = edge(source, redo(i));
            value.holdEdge = edge(redo(i), need(i));
            if (value.read)
                edge(need(i), sink);
            for (const TaskId operand : reads(m_workload[value.id])) {
                const auto found = std::ranges::lower_bound(m_values, operand, {}, &Candidate::id);
                if (found->id == operand)
                    edge(need(found - m_values.begin()), redo(i));
            }
        }
    }

    void connect() {
        const std::size_t vertexCount = redo(m_values.size());
        std::vector<std::size_t> ends(vertexCount);
        forEachEdge([&](std::size_t from, std::size_t to) { return ++ends[from] + ++ends[to]; });
        std::partial_sum(ends.begin(), ends.end(), ends.begin());

        std::vector<std::pair<std::size_t, std::size_t>> edges(ends.back());
        m_capacities.resize(edges.size());
        m_reverses.resize(edges.size());
        forEachEdge([&](std::size_t from, std::size_t to) {
            const std::size_t ahead = --ends[from];
            const std::size_t back = --ends[to];
            edges[ahead] = {from, to};
            edges[back] = {to, from};
            m_reverses[ahead] = FlowEdge(to, back);
            m_reverses[back] = FlowEdge(from, ahead);
            m_capacities[ahead] = infinite;
            return ahead;
        });
        m_graph = FlowGraph(boost::edges_are_sorted, edges.begin(), edges.end(), vertexCount);
    }

    const Workload& m_workload;
    std::vector<Candidate> m_values;
    Index m_totalFlops = 0;
    FlowGraph m_graph;
    std::vector<Index> m_capacities;
    std::vector<FlowEdge> m_reverses;
};

BytePricer::BytePricer(const Usage& usage, std::size_t position)
    : m_fixedBytes(usage.fixedDuring(position)),
      m_network(std::make_unique<Network>(usage, position)),
      m_keepSets{m_network->holdNothing(), m_network->holdEverything()} {}

BytePricer::BytePricer(BytePricer&&) noexcept = default;
BytePricer::~BytePricer() = default;

Pricing BytePricer::price(Index budget, int mostCuts, std::stop_token stop) {
    const Index room = budget - m_fixedBytes;
    if (room >= m_keepSets.back().bytes)
        return {0, m_keepSets.back(), m_keepSets.back()};

    const auto firstOver = [&] {
        return std::ranges::upper_bound(m_keepSets, room, {}, &KeepSet::bytes);
    };
    for (int round = 0; round < mostCuts; ++round) {
        throwIfStopped(stop);
        const auto over = firstOver();
        const KeepSet& under = *std::prev(over);
        const double slope = slopeBetween(under, *over);
        if (slope <= 0 || std::ranges::find(m_offers, slope, &Offer::price) != m_offers.end())
            break;
        auto [set, offer] = m_network->cut(slope);
        m_offers.push_back(offer);
        const bool between = set.bytes > under.bytes || set.flops < under.flops;
        if (between && set.bytes >= under.bytes && set.bytes < over->bytes)
            m_keepSets.insert(over, std::move(set));
    }

    double bound = 0;
    for (const auto [price, total] : m_offers)
        bound = std::max(bound, total * (1 - 1e-12) - price * static_cast<double>(room));
    return {static_cast<Index>(std::ceil(bound)), *std::prev(firstOver()), *firstOver()};
}

} // namespace tapewalk
