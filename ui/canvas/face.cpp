#include "ui/canvas/face.h"

#include "engine/tensor/number_text.h"
#include "ui/canvas/heat_map.h"
#include "ui/theme/text.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace tapewalk::ui {
namespace {

using Status = NodeState::Status;

/// Far more than fit on a screen.
constexpr std::size_t facesRemembered = 4000;

template <typename Cache>
void makeRoomIn(Cache& cache) {
    if (cache.size() > facesRemembered)
        cache.clear();
}

/// With as many digits as there is room for.
QString numberWithin(double value, const Lettering& lettering, double room, int digits) {
    QString text;
    do
        text = qs(formatNumber(value, digits));
    while (--digits > 0 && lettering.width(Lettering::Number, text) > room);
    return text;
}

} // namespace

Look Look::of(Status status, const Theme& colours) {
    const bool absent =
        status == Status::NotRun || status == Status::Unused || status == Status::ToBeRecomputed;
    const bool held = status == Status::Stored || status == Status::Recomputed;
    return {colours.swatch(status), absent ? Qt::DashLine : Qt::SolidLine, held ? 2.0 : 1.2};
}

Faces::Faces(const Drawing& drawing, const Moment& moment, const Theme& colours,
             const Lettering& lettering)
    : m_drawing(drawing), m_scene(*drawing.scene), m_walk(*drawing.walk), m_moment(moment),
      m_colours(colours), m_lettering(lettering) {}

void Faces::forget(bool valuesChanged) {
    m_faces.clear();
    if (valuesChanged)
        m_heatMaps.clear();
}

const Caption& Faces::caption(BoxId box) {
    if (const auto known = m_captions.find(box); known != m_captions.end())
        return known->second;
    makeRoomIn(m_captions);
    Caption caption(m_walk.joint(), *m_drawing.outline, m_scene[box]);
    return m_captions.emplace(box, std::move(caption)).first->second;
}

const Face& Faces::face(BoxId box) {
    if (const auto known = m_faces.find(box); known != m_faces.end())
        return known->second;
    makeRoomIn(m_faces);
    Face& face = m_faces[box];
    face.look = look(box);
    fillRows(face, box);
    if (m_scene[box].folded)
        addTotals(face, box);
    else
        addStateBadge(face, box);
    addMarks(face, box);
    return face;
}

bool Faces::hasRun(BoxId box) const {
    if (m_scene[box].folded)
        return m_drawing.totals.at(box, m_moment.snapshot.cursor().step).forwardSteps > 0;
    const std::optional<std::size_t> first = m_walk.timeline().firstStep(m_scene[box].node);
    return first && *first <= m_moment.snapshot.cursor().step;
}

bool Faces::hasPassedBack(BoxId box) const {
    if (m_scene[box].folded) {
        const std::uint32_t done =
            m_drawing.totals.at(box, m_moment.snapshot.cursor().step).backwardSteps;
        return done > 0 && done == m_drawing.totals.atEnd(box).backwardSteps;
    }
    const Timeline& timeline = m_walk.timeline();
    for (const std::uint32_t step : std::views::reverse(timeline.stepsOf(m_scene[box].node)))
        if (timeline.events()[step].kind == Event::Kind::Backward)
            return step <= m_moment.snapshot.cursor().step;
    return false;
}

Status Faces::statusOf(BoxId box) const {
    Status status = m_moment.snapshot.state(m_scene[box].node).status;
    if (m_scene[box].folded && m_drawing.totals.atEnd(box).forwardSteps > 0) {
        const FoldTotal now = m_drawing.totals.at(box, m_moment.snapshot.cursor().step);
        const FoldTotal last = m_drawing.totals.atEnd(box);
        if (now.forwardSteps < last.forwardSteps)
            status = now.forwardSteps == 0 ? Status::NotRun : Status::Live;
        else if (!m_moment.snapshot.plan())
            status = Status::Hidden;
        else if (now.bytes == 0)
            status = now.recomputes < last.recomputes ? Status::ToBeRecomputed : Status::Freed;
        else if (now.backwardSteps < last.backwardSteps)
            status = now.recomputes > 0 ? Status::Recomputed : Status::Stored;
        else
            status = Status::Live;
    }
    return status;
}

Look Faces::look(BoxId box) const {
    Look look = Look::of(statusOf(box), m_colours);
    if (m_moment.norms) {
        const Reading reading = m_moment.snapshot.read(m_scene[box].node, Facet::Derivative);
        const double share = m_moment.norms->shareOf(reading.statistics.norm);
        look.swatch.text = m_colours.text;
        look.swatch.fill = reading.kind != Reading::Kind::Known ? m_colours.canvas
                           : reading.statistics.finite()        ? m_colours.magnitude(share)
                                                         : m_colours.tint(m_colours.nan, 0.4);
    }
    return look;
}

Face::Row Faces::rowOf(const Reading& reading, const QColor& colour, double room) {
    Face::Row row{.colour = colour, .awaited = reading.kind == Reading::Kind::NotYet};
    if (reading.kind != Reading::Kind::Known) {
        // Of a tensor that has no numbers yet, the text is its shape, which the row has already.
        if (!reading.holder || m_walk.graph()[reading.holder].type.rank() == 0)
            row.number = qs(reading.text);
        row.colour = reading.kind == Reading::Kind::Hidden ? m_colours.accent : m_colours.mutedText;
        return row;
    }
    const bool scalar = m_walk.graph()[reading.holder].type.rank() == 0;
    if (!reading.statistics.finite())
        row.colour = m_colours.nan;
    if (scalar) {
        row.number = reading.tensor ? numberWithin(reading.tensor.at(0), m_lettering, room, 6)
                                    : qs(reading.text);
    } else if (reading.tensor) {
        makeRoomIn(m_heatMaps);
        const auto [map, fresh] = m_heatMaps.try_emplace(reading.holder);
        if (fresh)
            map->second = heatMapOf(reading.tensor, m_colours);
        row.heatMap = map->second;
    }
    return row;
}

Face::Row Faces::rowOfHolder(NodeId holder, const QColor& colour, double room) {
    return rowOf(m_moment.snapshot.readHolder(holder), colour, room);
}

void Faces::fillRows(Face& face, BoxId box) {
    const NodeId node = m_scene[box].node;
    const QString& shape = caption(box).shape;
    const bool reverse = m_walk.joint().mode == Mode::Reverse;
    const NodeState state = m_moment.snapshot.state(node);
    const auto roomBeside = [&](const QString& label) {
        return m_scene[box].rect.width() - 2 * Caption::inset - 4 -
               m_lettering.width(Lettering::Small, label);
    };

    const QString label = shape.isEmpty() ? tr("value") : shape;
    const bool gone = !state.resident();
    const Reading value = m_moment.snapshot.read(node, Facet::Value);
    face.value = rowOf(value, gone ? m_colours.mutedText : m_colours.forward, roomBeside(label));
    face.value.label = label;
    face.value.labelIsShape = !shape.isEmpty();

    const Reading derivative = m_moment.snapshot.read(node, Facet::Derivative);
    const bool partial = state.derivative == NodeState::Derivative::Partial;
    QString word = partial ? tr("so far") : reverse ? tr("adjoint") : tr("tangent");
    const QColor ink = m_moment.norms ? m_colours.text : m_colours.backward;
    face.derivative = rowOf(derivative, ink, roomBeside(word));
    if (!shape.isEmpty() && derivative.kind == Reading::Kind::Known) {
        word = partial ? word : reverse ? tr("adj norm") : tr("tan norm");
        const Statistics& found = derivative.statistics;
        const double norm = found.nanCount > 0 ? NAN : found.finite() ? found.norm : INFINITY;
        face.derivative.number =
            numberWithin(norm, m_lettering, roomBeside(word) - Caption::heatMapWidth - 4, 3);
    }
    face.derivative.label = word;
    if (!shape.isEmpty() && value.kind == Reading::Kind::Known && !value.statistics.finite())
        face.bottom.push_back({value.statistics.nanCount > 0 ? "nan" : "inf", m_colours.nan, true});
}

void Faces::addStateBadge(Face& face, BoxId box) const {
    const Plan* plan = m_moment.snapshot.plan();
    if (!plan)
        return;
    const NodeState state = m_moment.snapshot.state(m_scene[box].node);
    const QString again =
        state.recomputes > 0 ? QStringLiteral(" ↻%1").arg(state.recomputes) : QString();
    if (state.status == Status::Stored)
        face.topRight.push_back({tr("stored") + again, m_colours.forward, true});
    else if (state.status == Status::Recomputed)
        face.topRight.push_back(
            {tr("recomputed ×%1").arg(state.recomputes), m_colours.recompute, true});
    else if (state.status == Status::ToBeRecomputed)
        face.topRight.push_back({tr("to recompute") + again, m_colours.recompute});
    else if (state.status == Status::Freed)
        face.topRight.push_back(
            {tr("freed") + again, again.isEmpty() ? m_colours.mutedText : m_colours.recompute});
    else if (state.status == Status::Unused)
        face.topRight.push_back({tr("unused"), m_colours.mutedText});

    const TaskId task = m_walk.workload().placements[m_scene[box].node.index()].task;
    const std::vector<std::int32_t>& segments = plan->segments;
    if (task && task.index() < segments.size() && segments[task.index()] >= 0) {
        face.segment = m_colours.series(2 + segments[task.index()] % 3);
        face.bottom.push_back({tr("seg %1").arg(segments[task.index()] + 1), face.segment});
    }
}

void Faces::addTotals(Face& face, BoxId box) const {
    const FoldTotal now = m_drawing.totals.at(box, m_moment.snapshot.cursor().step);
    const FoldTotal last = m_drawing.totals.atEnd(box);
    face.forwardShare = now.forwardSteps / std::max<double>(1, last.forwardSteps);
    face.backwardShare = now.backwardSteps / std::max<double>(1, last.backwardSteps);
    if (const QString kind = kindOfGroup((*m_drawing.outline)[m_scene[box].folded]);
        !kind.isEmpty())
        face.topLeft.push_back({kind, m_colours.mutedText});
    if (!m_moment.snapshot.plan())
        return;
    face.total = tr("holds %1").arg(qs(formatBytes(now.bytes)));
    if (last.recomputes > 0)
        face.topRight.push_back({tr("↻ %1 of %2").arg(now.recomputes).arg(last.recomputes),
                                 m_colours.recompute, now.recomputes > 0});
}

void Faces::addMarks(Face& face, BoxId box) const {
    const JointGraph& joint = m_walk.joint();
    const ComputeNode& node = joint.graph[m_scene[box].node];
    if (node.origin.pass && !m_scene[box].folded) {
        face.pass = m_colours.of(node.origin.pass);
        face.topLeft.push_back({passSymbol(node.origin.pass), face.pass, true});
    }
    for (std::size_t output = 0; output < joint.outputs.size(); ++output) {
        if (m_scene.boxOf(joint.outputs[output].node) == box) {
            face.bottom.push_back({tr("output"), m_colours.text, output == joint.chosen});
            break;
        }
    }
    if (const auto pin = m_moment.pins.find(box); pin != m_moment.pins.end())
        face.bottom.push_back(
            {pin->second ? tr("keep") : tr("drop"), m_colours.accent, pin->second});
    if (m_moment.kinks.contains(box) && hasRun(box))
        face.bottom.push_back({tr("kink"), m_colours.warning, true});
}

} // namespace tapewalk::ui
