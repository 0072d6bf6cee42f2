#include "ui/canvas/step_arrows.h"

#include "engine/tensor/number_text.h"
#include "ui/theme/text.h"

namespace tapewalk::ui {
namespace {

/// More than these could not be told apart, and a step must stay quick.
constexpr std::size_t mostArrows = 48;
constexpr std::size_t mostLabels = 6;

QString arrowLabel(const Reading& reading) {
    if (reading.kind == Reading::Kind::Hidden)
        return qs(reading.text);
    const bool single = reading.tensor && reading.tensor.shape().empty();
    return single ? qs(formatNumber(reading.tensor.at(0), 4)) : QString();
}

QPointF middleOfLastBend(std::span<const QPointF> corners) {
    for (std::size_t end = corners.size() - 1; end > 0; --end) {
        const QPointF span = corners[end] - corners[end - 1];
        if (span.x() != 0 && span.y() != 0)
            return corners[end] - span / 2;
    }
    const QLineF whole(corners.back(), corners.front());
    return whole.pointAt(std::min(0.5, 64 / whole.length()));
}

/// Along the wire of that operand if there is one. A custom rule's flows skip the function's body,
/// and so go straight from box to box.
std::optional<StepArrow> arrowBetween(const Drawing& drawing, NodeId operand, NodeId reader,
                                      std::size_t position) {
    const Scene& scene = *drawing.scene;
    const BoxId from = scene.boxOf(operand);
    const BoxId to = scene.boxOf(reader);
    if (!from || !to || from == to)
        return {};
    if (const WireId wire = scene.wireOf(reader, position); wire && scene[wire].from == from)
        return StepArrow{scene.fullCurve(scene[wire]),
                         middleOfLastBend(scene.cornersOf(scene[wire])),
                         scene[wire].stub ? WireId() : wire};
    const QPointF ends[] = {scene.exitOf(scene[from].rect), scene.entryOf(scene[to].rect)};
    const QPainterPath curve = scene.curveThrough(ends);
    return StepArrow{curve, curve.pointAtPercent(std::min(0.5, 64 / curve.length()))};
}

} // namespace

std::vector<StepArrow> arrowsOfStep(const Drawing& drawing, const Moment& moment) {
    const Walk& walk = *drawing.walk;
    const Event& event = walk.timeline().events()[moment.snapshot.cursor().step];
    std::vector<StepArrow> arrows;
    const auto add = [&](NodeId operand, std::size_t position, Event::Kind kind,
                         const auto& carried) {
        if (arrows.size() == mostArrows)
            return;
        if (std::optional<StepArrow> arrow = arrowBetween(drawing, operand, event.node, position)) {
            arrow->operand = (*drawing.scene)[drawing.scene->boxOf(operand)].rect;
            arrow->kind = kind;
            arrow->reversed = event.kind == Event::Kind::Backward;
            if (arrows.size() < mostLabels)
                arrow->label = arrowLabel(carried());
            arrows.push_back(std::move(*arrow));
        }
    };

    const std::span<const Flow> flows = walk.timeline().flowsOf(moment.snapshot.cursor().step);
    // Inside a rule, its contributions are yet to be made.
    const bool finished = moment.snapshot.cursor().op < 0;
    std::set<std::size_t> flowing;
    for (const Flow& flow : flows.first(std::min(flows.size(), mostArrows))) {
        add(flow.operand, flow.position, Event::Kind::Backward,
            [&] { return finished ? moment.snapshot.readContribution(flow) : Reading(); });
        flowing.insert(flow.position);
    }
    if (event.kind == Event::Kind::Forward || event.kind == Event::Kind::Recompute) {
        const Event::Kind kind = moment.snapshot.plan() ? event.kind : Event::Kind::Forward;
        const std::vector<NodeId>& inputs = walk.graph()[event.node].inputs;
        for (std::size_t position = 0; position < inputs.size(); ++position)
            if (!flowing.contains(position))
                add(inputs[position], position, kind,
                    [&] { return moment.snapshot.readHolder(inputs[position]); });
    }
    return arrows;
}

} // namespace tapewalk::ui
