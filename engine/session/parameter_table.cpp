#include "engine/session/parameter_table.h"

#include <algorithm>
#include <limits>

namespace tapewalk {

std::vector<ParameterRow> parameterTable(ValueCache& values, const std::stop_token& stop) {
    const JointGraph& joint = values.walk().joint();
    std::vector<ParameterRow> rows;
    std::vector<NodeId> wanted;
    for (const Input& input : joint.graph.inputs) {
        if (!isFloat(joint.graph[input.node].type.dtype))
            continue;
        rows.push_back({input.node});
        wanted.push_back(input.node);
        if (const NodeId gradient = joint.derivative[input.node.index()])
            wanted.push_back(gradient);
    }
    const std::vector<Tensor> tensors = values.fetch(wanted, stop);
    auto next = tensors.begin();
    for (ParameterRow& row : rows) {
        throwIfStopped(stop);
        const Tensor& weight = *next++;
        row.weightNorm = weight ? statisticsOf(weight).norm : 0;
        const Tensor gradient = joint.derivative[row.node.index()] ? *next++ : Tensor();
        if (!gradient || gradient.size() == 0)
            continue;
        const Statistics statistics = statisticsOf(gradient);
        row.gradientNorm =
            statistics.finite() ? statistics.norm : std::numeric_limits<double>::quiet_NaN();
        const auto zeros = visitFloat(gradient.dtype(), [&]<typename T>(T) {
            return std::count(gradient.data<T>(), gradient.data<T>() + gradient.size(), T(0));
        });
        row.zeroShare = static_cast<double>(zeros) / static_cast<double>(gradient.size());
    }
    return rows;
}

} // namespace tapewalk
