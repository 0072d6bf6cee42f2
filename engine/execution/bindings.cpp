#include "engine/execution/bindings.h"

#include "engine/execution/evaluate.h"
#include "engine/execution/machine.h"
#include "engine/graph/leaves.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk {
namespace {

Tensor makeLeaf(const Graph& graph, const ComputeNode& node) {
    if (node.isInput())
        return materialize(
            std::ranges::lower_bound(graph.inputs, node.id, {}, &Input::node)->initializer);
    if (node.isLiteral())
        return Tensor::scalar(node.attributes.real, node.type.dtype);
    if (node.op == &leaves::constant)
        return static_cast<const leaves::Constant&>(*node.attributes.payload).value;
    if (!node.op->kernel)
        throw Error(fmt::format("{} has no value", node.op->name), node.origin.place);
    requireMemory(node.type.bytes());
    Tensor made(node.type);
    node.op->kernel({node.type, node.attributes})({made.mutableData()});
    return made;
}

} // namespace

Bindings::Bindings(const Graph& graph) : m_graph(graph) {}

const Tensor& Bindings::made(NodeId leaf) const {
    Tensor& value = m_values[leaf];
    if (!value)
        value = makeLeaf(m_graph, m_graph[leaf]);
    return value;
}

Tensor Bindings::of(NodeId leaf) const {
    const std::scoped_lock lock(m_mutex);
    return made(leaf);
}

std::shared_ptr<const std::byte> Bindings::storageOf(NodeId leaf) const {
    const std::scoped_lock lock(m_mutex);
    return made(leaf).storage();
}

void Bindings::set(NodeId leaf, const Tensor& value) {
    const TensorType& type = m_graph[leaf].type;
    if (value.shape() != type.shape)
        throw Error(fmt::format("the value is {}; expected {}", toString(value.shape()),
                                toString(type.shape)));
    const std::scoped_lock lock(m_mutex);
    m_values[leaf] = value.cast(type.dtype);
}

Tensor materialize(const Initializer& initializer) {
    if (!initializer.recipe)
        return initializer.value;
    const Graph& recipe = *initializer.recipe;
    return evaluate(recipe, {&recipe.nodes.back().id, 1}, Bindings(recipe))[0];
}

} // namespace tapewalk
