#include "ui/document/reading.h"

#include "engine/debugger/explanation.h"
#include "engine/tensor/number_text.h"
#include "ui/theme/text.h"

namespace tapewalk::ui {

Reading readAt(const Walk& walk, const ValueCache* values, Cursor cursor, NodeId node,
               Facet facet) {
    const NodeState now = walk.timeline().state(node, cursor);
    const bool value = facet == Facet::Value;
    if (value && walk.graph()[node].isLiteral())
        return readHolder(walk, values, node);
    if (value ? now.status == NodeState::Status::Unused
              : now.derivative == NodeState::Derivative::NoDependency)
        return {.kind = Reading::Kind::NoDependency, .text = QStringLiteral("—")};
    if (value ? now.status == NodeState::Status::NotRun : !now.adjoint)
        return {.kind = Reading::Kind::NotYet};
    return readHolder(walk, values, value ? node : now.adjoint);
}

Reading readHolder(const Walk& walk, const ValueCache* values, NodeId holder) {
    const ComputeNode& node = walk.graph()[holder];
    Reading reading{.kind = values ? Reading::Kind::Pending : Reading::Kind::Unavailable,
                    .holder = holder};
    std::optional<Statistics> statistics;
    if (node.isLiteral()) {
        reading.tensor = Tensor::scalar(node.attributes.real);
        statistics = statisticsOf(reading.tensor);
    } else if (values) {
        reading.tensor = values->find(holder);
        statistics = values->statistics(holder);
    }
    const bool scalar = node.type.shape.empty();
    if (scalar && !reading.tensor && statistics && statistics->finite())
        reading.tensor = Tensor::scalar(statistics->mean, node.type.dtype);
    if (statistics && (reading.tensor || !scalar)) {
        reading.kind = Reading::Kind::Known;
        reading.statistics = *statistics;
    }
    if (!scalar)
        reading.text = qs(typeLabel(node)).mid(qs(toString(node.type.dtype)).size());
    else if (reading.kind == Reading::Kind::Known)
        reading.text = qs(formatNumber(reading.tensor.at(0)));
    else if (values)
        reading.text = QStringLiteral("…");
    return reading;
}

} // namespace tapewalk::ui
