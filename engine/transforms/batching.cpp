#include "engine/transforms/batching.h"

#include "engine/ops/common_rules.h"
#include "engine/transforms/markers.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk {

std::shared_ptr<Batching> Batching::start(GraphBuilder& builder, Index size) {
    return std::shared_ptr<Batching>(new Batching(builder, size));
}

Value Batching::exampleOf(Value batch) {
    const Value example =
        m_builder.placeholder({batch.dtype(), {batch.shape().begin() + 1, batch.shape().end()}});
    m_batches[example.id()] = batch;
    m_builder.supersede(example.id(), batch.id());
    return example;
}

Value Batching::known(NodeId id) const {
    const auto found = m_batches.find(id);
    return found == m_batches.end() ? Value() : found->second;
}

Value Batching::batchOf(Value example) {
    const NodeId root = example.id();
    const auto done = [&](NodeId id) { return id.index() < m_begin || m_batches.contains(id); };
    for (const NodeId id : m_builder.ancestors({&root, 1}, done)) {
        const Value batch = batchNode(m_builder[id]);
        m_batches[id] = batch;
        if (batch)
            m_builder.supersede(id, batch.id());
    }
    return known(root);
}

Value Batching::wholeBatchOf(Value example) {
    const Value batch = batchOf(example);
    return batch ? batch : ops::broadcastTo(example, joined({m_size}, example.shape()));
}

Value Batching::batchNode(const ComputeNode& node) {
    Batch batch{.size = m_size};
    for (const NodeId input : node.inputs) {
        const Value operand = known(input);
        batch.batched.push_back(bool(operand));
        batch.operands.push_back(operand ? operand : Value(m_builder, input));
    }
    if (std::ranges::count(batch.batched, true) == 0)
        return {};
    Origin origin = node.origin;
    ++origin.batchAxes;
    const OriginGuard inPlaceOfNode(m_builder, origin);
    if (node.op == &markers::call)
        return batchCustomCall(node, batch);
    if (node.op == &markers::result)
        return emitResult(batch.operands[1], positionOf(node));
    if (!node.op->batch)
        throw Error(fmt::format("vmap: {} cannot be batched", node.op->name), node.origin.place);
    return node.op->batch(Call({m_builder, node.id}), batch);
}

std::vector<Value> Batching::examplesOf(std::span<const Value> values,
                                        const std::vector<bool>& batched) {
    std::vector<Value> examples(values.begin(), values.end());
    for (std::size_t i = 0; i < examples.size(); ++i)
        if (examples[i] && batched[i])
            examples[i] = exampleOf(examples[i]);
    return examples;
}

/// The batched call has all its results batched, and rules that are the batches of the old rules.
Value Batching::batchCustomCall(const ComputeNode& node, const Batch& operands) {
    const auto old = std::static_pointer_cast<const CustomCall>(node.attributes.payload);
    const auto split = static_cast<Index>(old->results);
    const Batch arguments{m_size,
                          {operands.operands.begin() + split, operands.operands.end()},
                          {operands.batched.begin() + split, operands.batched.end()}};
    auto rules = std::make_shared<CustomCall>(*old);
    rules->batch = nullptr;
    rules->written.reset();
    if (old->pull) {
        rules->push = [self = shared_from_this(), old, arguments](std::span<const Value> tangents) {
            std::vector<Value> pushed = old->push(self->examplesOf(tangents, arguments.batched));
            for (Value& tangent : pushed)
                tangent = tangent ? self->wholeBatchOf(tangent) : tangent;
            return pushed;
        };
        rules->pull = [self = shared_from_this(), old,
                       arguments](std::span<const Value> cotangents) {
            std::vector<Value> pulled =
                old->pull(self->examplesOf(cotangents, std::vector(cotangents.size(), true)));
            for (std::size_t i = 0; i < pulled.size(); ++i) {
                if (!pulled[i])
                    continue;
                // An argument that the batch shares collects from every example.
                const Value each = self->wholeBatchOf(pulled[i]);
                pulled[i] = arguments.batched[i] ? each : ops::sum(each, {Axes{0}});
            }
            return pulled;
        };
    }
    std::vector<Value> results;
    if (old->batch && std::ranges::count(arguments.batched, true) > 0) {
        results = old->batch(arguments);
        for (std::size_t i = 0; i < results.size(); ++i)
            m_builder.supersede(node.inputs[i], results[i].id());
    } else {
        results = ops::batchAll({m_size,
                                 {operands.operands.begin(), operands.operands.begin() + split},
                                 operands.batched});
    }
    return emitCall(std::move(rules), results, arguments.operands);
}

} // namespace tapewalk
