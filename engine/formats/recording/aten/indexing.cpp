// ATen's ops that pick elements by tensors of indices.

#include "engine/formats/lowerings/shapes.h"
#include "engine/formats/recording/op_table.h"
#include "engine/ops/ops.h"

#include <algorithm>

namespace tapewalk::recording::aten {

namespace {

Results embedding(const OpCall& call) {
    const Value table = call.withAxes(0, 1);
    const Value indices = call[1];
    const Value rows = ops::take(table, indices);
    if (call.integer(2, -1) < 0)
        return {rows};
    const Value padding = ops::expandDims(ops::equal(indices, call.number(2)), -1);
    return {ops::where(padding, ops::stopGradient(rows), rows)};
}

Results indexSelect(const OpCall& call) {
    const Value x = call[0].rank() == 0 ? ops::reshape(call[0], {1}) : call[0];
    return {ops::reshape(ops::take(x, call[2], call.axis(1, x.rank())), call.result().shape)};
}

Results gather(const OpCall& call) {
    const auto withAnAxis = [](Value x) { return x.rank() == 0 ? ops::reshape(x, {1}) : x; };
    const Value x = withAnAxis(call[0]);
    const Value taken = gatherElements(x, withAnAxis(call[2]), call.axis(1, x.rank()));
    return {ops::reshape(taken, call.result().shape)};
}

/// NumPy's advanced indexing. The recorder has turned masks into positions.
Results advancedIndex(const OpCall& call) {
    const Value x = call[0];
    const Results indices = call.values(1);
    Axes indexed, others;
    for (Index axis = 0; axis < x.rank(); ++axis)
        (axis < std::ssize(indices) && indices[axis] ? indexed : others).push_back(axis);
    if (indexed.empty())
        return {x};
    if (indexed.size() == 1)
        return {ops::take(x, indices[indexed[0]], indexed[0])};

    Value positions;
    for (const Index axis : indexed) {
        const auto size = static_cast<double>(x.shape()[axis]);
        const Value wrapped = ops::mod(indices[axis], std::max(size, 1.0));
        positions = positions ? positions * size + wrapped : wrapped;
    }
    // The new axes take the place of the indexed ones if those are neighbours, or else come first.
    const Index first = indexed.back() - indexed[0] + 1 == std::ssize(indexed) ? indexed[0] : 0;
    Shape merged = permuted(x.shape(), others);
    merged.insert(merged.begin() + first, elementCount(permuted(x.shape(), indexed)));
    others.insert(others.begin() + first, indexed.begin(), indexed.end());
    return {ops::take(ops::reshape(ops::transpose(x, others), merged), positions, first)};
}

} // namespace

std::span<const OpRow> indexingOps() {
    static constexpr OpRow table[] = {
        {"embedding", embedding},
        {"gather", gather},
        {"index.Tensor", advancedIndex},
        {"index_select", indexSelect},
    };
    return table;
}

} // namespace tapewalk::recording::aten
