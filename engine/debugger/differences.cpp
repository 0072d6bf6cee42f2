#include "engine/debugger/differences.h"

#include "engine/execution/bindings.h"
#include "engine/graph/leaves.h"
#include "engine/tensor/address_space.h"
#include "engine/tensor/statistics.h"

#include <cmath>

namespace tapewalk {

void freeze(ComputeNode& node, const Tensor& value) {
    node.op = &leaves::constant;
    node.inputs.clear();
    node.attributes = {.payload = std::make_shared<leaves::Constant>(value)};
}

void widen(Graph& graph) {
    const Bindings narrow(graph);
    for (Input& input : graph.inputs)
        if (graph[input.node].type.dtype == DType::F32)
            input.initializer = {narrow.of(input.node).cast(DType::F64)};
    for (ComputeNode& node : graph.nodes) {
        if (node.type.dtype != DType::F32)
            continue;
        // The other leaves make their elements in whatever dtype their node has.
        if (node.op == &leaves::constant)
            freeze(node, narrow.of(node.id).cast(DType::F64));
        node.type.dtype = DType::F64;
    }
}

Tensor wideValueOf(Value value) {
    const auto graph = std::make_shared<Graph>(value.builder().extract(value));
    widen(*graph);
    return materialize({.recipe = graph});
}

Tensor randomDirection(std::mt19937& random, const TensorType& type, double scale) {
    std::vector<double> values(arrayLength<double>(type.size()));
    for (double& value : values) {
        const auto bits = random();
        value = (bits % 2 == 0 ? scale : -scale) * (0.5 + static_cast<double>(bits) * 0x1p-33);
    }
    return {type, values};
}

double scaleOf(const Tensor& tensor) {
    const double norm = statisticsOf(tensor).norm;
    return norm > 0 ? norm / std::sqrt(static_cast<double>(tensor.size())) : 1;
}

void InnerProduct::add(const Tensor& weights, const Tensor& tensor) {
    for (Index i = 0, count = tensor.size(); i < count; ++i) {
        const double term = weights.at(i) == 0 ? 0 : weights.at(i) * tensor.at(i);
        value += term;
        size += std::abs(term);
    }
}

bool InnerProduct::agreesWith(const InnerProduct& other) const {
    const double gap = std::abs(value - other.value);
    return std::isnan(gap) || gap <= 1e-8 * (size + other.size) + 1e-13;
}

std::optional<double> refute(double slope, const std::function<InnerProduct(double)>& along) {
    const InnerProduct here = along(0);
    std::optional<double> found;
    for (const double step : {1e-6, 1e-4, 1e-8, 1e-10}) {
        const InnerProduct ahead = along(step), behind = along(-step);
        const double central = (ahead.value - behind.value) / (2 * step);
        if (!std::isfinite(central))
            continue;
        const double bend = std::abs(ahead.value - 2 * here.value + behind.value) / step;
        const double rounding = 2e-15 * std::max({ahead.size, behind.size, here.size}) / step;
        const double error = 1e-5 * std::abs(central) + bend + rounding;
        // A later step overrules the first only if it is sharp enough to tell the two slopes apart.
        if (std::abs(central - slope) <= error && (!found || 4 * error < std::abs(*found - slope)))
            return std::nullopt;
        found = found.value_or(central);
    }
    return found;
}

} // namespace tapewalk
