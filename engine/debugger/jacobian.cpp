#include "engine/debugger/jacobian.h"

#include "engine/execution/evaluate.h"
#include "engine/tensor/address_space.h"
#include "engine/tensor/number_text.h"

#include <algorithm>

namespace tapewalk {
namespace {

std::vector<JointGraph::Output> jacobianRowsOf(const JointGraph& joint) {
    std::vector<JointGraph::Output> outputs;
    for (const JointGraph::Output& output : joint.outputs)
        if (isFloat(joint.graph[output.node].type.dtype))
            outputs.push_back(output);
    return outputs;
}

std::vector<JointGraph::Output> jacobianColumnsOf(const JointGraph& joint) {
    std::vector<JointGraph::Output> inputs;
    for (const Input& input : joint.graph.inputs)
        if (joint.primal[input.node.index()])
            inputs.push_back({joint.names.label(input.node), input.node});
    return inputs;
}

Jacobian::Axis jacobianAxisOf(const Graph& graph, std::span<const JointGraph::Output> parts) {
    Jacobian::Axis axis;
    for (const auto& [name, node] : parts) {
        axis.blocks.push_back({name, graph[node].type, axis.size});
        axis.size += graph[node].type.size();
    }
    return axis;
}

std::vector<double> runSweep(const JointGraph& joint, const Bindings& bindings,
                             const std::stop_token& stop) {
    const auto parts =
        joint.mode == Mode::Reverse ? jacobianColumnsOf(joint) : jacobianRowsOf(joint);
    std::vector<NodeId> derivatives;
    for (const JointGraph::Output& part : parts)
        if (const NodeId derivative = joint.derivative[part.node.index()])
            derivatives.push_back(derivative);
    const std::vector<Tensor> tensors = evaluate(joint.graph, derivatives, bindings, stop);
    auto next = tensors.begin();
    std::vector<double> sweep;
    for (const JointGraph::Output& part : parts)
        if (joint.derivative[part.node.index()])
            std::ranges::copy((next++)->toDoubles(), std::back_inserter(sweep));
        else
            sweep.resize(
                arrayLength<double>(std::ssize(sweep) + joint.graph[part.node].type.size()));
    return sweep;
}

} // namespace

const Jacobian::Axis::Block& Jacobian::Axis::blockAt(Index position) const {
    return *std::prev(std::ranges::upper_bound(blocks, position, {}, &Block::first));
}

std::string Jacobian::Axis::label(Index position) const {
    const Block& block = blockAt(position);
    return block.name + formatElement(position - block.first, block.type.shape);
}

std::optional<double> Jacobian::at(Index row, Index column) const {
    const auto [sweep, position] =
        mode == Mode::Reverse ? std::pair(row, column) : std::pair(column, row);
    return sweep < std::ssize(sweeps) ? std::optional(sweeps[sweep][position]) : std::nullopt;
}

Tensor Jacobian::seedOf(Index sweep) const {
    const Axis::Block& block = seeded().blockAt(sweep);
    Tensor seed = Tensor::full(block.type, 0);
    seed.set(sweep - block.first, 1);
    return seed;
}

Jacobian emptyJacobian(const JointGraph& joint) {
    return {joint.mode, jacobianAxisOf(joint.graph, jacobianRowsOf(joint)),
            jacobianAxisOf(joint.graph, jacobianColumnsOf(joint))};
}

Jacobian withSweeps(Jacobian jacobian, Index count, const std::function<Program()>& read,
                    DerivativeRequest request, const std::stop_token& stop) {
    request.mode = jacobian.mode;
    for (Index sweep = std::ssize(jacobian.sweeps);
         sweep < std::min(count, jacobian.seeded().size);) {
        const Jacobian::Axis::Block& block = jacobian.seeded().blockAt(sweep);
        (jacobian.mode == Mode::Reverse ? request.output : request.direction) = block.name;
        request.seed = jacobian.seedOf(sweep);
        const JointGraph joint = differentiate(read(), request);
        Bindings bindings(joint.graph);
        for (; sweep < std::min(count, block.first + block.type.size()); ++sweep) {
            throwIfStopped(stop);
            if (joint.seed)
                bindings.set(joint.seed, jacobian.seedOf(sweep));
            jacobian.sweeps.push_back(runSweep(joint, bindings, stop));
        }
    }
    return jacobian;
}

} // namespace tapewalk
