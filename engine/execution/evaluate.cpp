#include "engine/execution/evaluate.h"

#include "engine/execution/reverse_tape.h"
#include "engine/graph/leaves.h"

#include <algorithm>

namespace tapewalk {

std::vector<Tensor> evaluate(const Graph& graph, std::span<const NodeId> nodes,
                             const Bindings& bindings, std::stop_token stop) {
    std::vector<Tensor> values(nodes.size());
    if (std::ranges::all_of(nodes, [&](NodeId id) { return graph[id].isLeaf(); })) {
        std::ranges::transform(nodes, values.begin(), [&](NodeId id) { return bindings.of(id); });
        return values;
    }
    const Workload workload = makeWorkload(graph, nodes);
    const Executable executable(graph, workload, plainSchedule(workload));
    ReverseTape tape;
    tape.load(executable, bindings);
    tape.run(0, executable.schedule().size(), stop);
    std::ranges::transform(nodes, values.begin(), [&](NodeId id) { return tape.read(id); });
    return values;
}

Tensor valueOf(Value value) {
    return materialize({.recipe = std::make_shared<const Graph>(value.builder().extract(value))});
}

Tensor EagerEvaluator::operator()(Value value) {
    const GraphBuilder& builder = value.builder();
    const NodeId root = builder.resolve(value.id());
    // A graph of the nodes that are new, in which those that are known are constants.
    Graph graph;
    std::unordered_map<NodeId, NodeId> renumbered;
    const auto add = [&](NodeId old, ComputeNode node) {
        node.id = renumbered[old] = NodeId(graph.size());
        graph.nodes.push_back(std::move(node));
    };
    std::vector<NodeId> fresh, wanted;
    for (const NodeId id :
         builder.ancestors({&root, 1}, [&](NodeId n) { return m_known.contains(n); })) {
        ComputeNode node = builder[id];
        if (node.op->role == Op::Role::Placeholder)
            throw Error("this value differs from one use of its function to the next, so it is not "
                        "known while the graph is built; use where");
        if (node.op->role == Op::Role::Marker)
            continue;
        for (NodeId& input : node.inputs) {
            input = builder.resolve(input);
            if (!renumbered.contains(input))
                add(input, {.op = &leaves::constant,
                            .type = builder[input].type,
                            .attributes = {
                                .payload = std::make_shared<leaves::Constant>(m_known.at(input))}});
            input = renumbered[input];
        }
        if (node.isInput())
            graph.inputs.push_back({NodeId(graph.size()), builder.initializerOf(id)});
        fresh.push_back(id);
        wanted.emplace_back(graph.size());
        add(id, std::move(node));
    }
    std::vector<Tensor> values = evaluate(graph, wanted, Bindings(graph));
    for (std::size_t i = 0; i < fresh.size(); ++i)
        m_known.emplace(fresh[i], std::move(values[i]));
    return m_known.at(root);
}

} // namespace tapewalk
