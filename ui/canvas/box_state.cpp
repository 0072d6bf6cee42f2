#include "ui/canvas/box_state.h"

#include "engine/tensor/number_text.h"
#include "ui/theme/text.h"

#include <ranges>

namespace tapewalk::ui {

BoxStates::BoxStates(const Drawing& drawing, const Moment& moment, const Theme& colours)
    : m_drawing(drawing), m_scene(*drawing.scene), m_walk(*drawing.walk), m_moment(moment),
      m_colours(colours) {}

FoldTotal BoxStates::totalOf(BoxId box) const {
    return m_drawing.totals.at(box, m_moment.snapshot.cursor().step);
}

bool BoxStates::hasRun(BoxId box) const {
    if (m_scene[box].folded)
        return totalOf(box).forwardSteps > 0;
    const std::optional<std::size_t> first = m_walk.timeline().firstStep(m_scene[box].node);
    return first && *first <= m_moment.snapshot.cursor().step;
}

bool BoxStates::hasPassedBack(BoxId box) const {
    if (m_scene[box].folded) {
        const std::uint32_t done = totalOf(box).backwardSteps;
        return done > 0 && done == m_drawing.totals.atEnd(box).backwardSteps;
    }
    const Timeline& timeline = m_walk.timeline();
    for (const std::uint32_t step : std::views::reverse(timeline.stepsOf(m_scene[box].node)))
        if (timeline.events()[step].kind == Event::Kind::Backward)
            return step <= m_moment.snapshot.cursor().step;
    return false;
}

bool BoxStates::awaitsReplay(BoxId box) const {
    if (!showsPlan() || m_walk.plan().recomputeCount == 0)
        return false;
    if (!m_scene[box].folded) {
        const NodeState state = m_moment.snapshot.state(m_scene[box].node);
        return state.recomputes == 0 && state.plannedRecomputes > 0;
    }
    // A block is replayed if much of it is, although it may keep its result.
    const FoldTotal last = m_drawing.totals.atEnd(box);
    return totalOf(box).recomputes == 0 && 3 * last.recomputes > last.forwardSteps;
}

NodeState::Status BoxStates::statusOf(BoxId box) const {
    using Status = NodeState::Status;
    Status status = m_moment.snapshot.state(m_scene[box].node).status;
    if (m_scene[box].folded && m_drawing.totals.atEnd(box).forwardSteps > 0) {
        const FoldTotal now = totalOf(box);
        const FoldTotal last = m_drawing.totals.atEnd(box);
        if (now.forwardSteps < last.forwardSteps)
            status = now.forwardSteps == 0 ? Status::NotRun : Status::Live;
        else if (awaitsReplay(box))
            status = Status::ToBeRecomputed;
        else if (now.bytes == 0)
            status = now.recomputes < last.recomputes ? Status::ToBeRecomputed : Status::Freed;
        else if (now.backwardSteps < last.backwardSteps)
            status = now.recomputes > 0 ? Status::Recomputed : Status::Stored;
        else
            status = Status::Live;
    }
    const bool computed =
        status != Status::Unused && status != Status::Pinned && status != Status::NotRun;
    return computed && !showsPlan() ? Status::Live : status;
}

Look BoxStates::look(BoxId box) const {
    Look look = Look::of(statusOf(box), m_colours);
    if (awaitsReplay(box)) {
        look.swatch.border = m_colours.recompute;
        look.line = Qt::DashLine;
    }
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

void BoxStates::addPlanOfNode(std::vector<Badge>& badges, BoxId box) const {
    using Status = NodeState::Status;
    const NodeState state = m_moment.snapshot.state(m_scene[box].node);
    const QString again =
        state.recomputes > 0 ? QStringLiteral("↻%1").arg(state.recomputes) : QString();
    const auto add = [&](const QString& word, const QColor& colour, bool filled,
                         const QString& sign) {
        badges.push_back(
            {(word + ' ' + again).trimmed(), colour, filled, again.isEmpty() ? sign : again});
    };
    if (state.status == Status::Recomputed)
        add(tr("recomputed"), m_colours.recompute, true, {});
    else if (state.status == Status::ToBeRecomputed || awaitsReplay(box))
        add(tr("to recompute"), m_colours.recompute, false, QStringLiteral("↻"));
    else if (state.status == Status::Stored)
        add(tr("stored"), m_colours.forward, true, QStringLiteral("■"));
    else if (state.status == Status::Freed)
        add(tr("freed"), again.isEmpty() ? m_colours.mutedText : m_colours.recompute, false, {});

    const TaskId task = m_walk.workload().placements[m_scene[box].node.index()].task;
    const std::vector<std::int32_t>& segments = m_walk.plan().segments;
    if (state.plannedRecomputes > 0 && task && task.index() < segments.size() &&
        segments[task.index()] >= 0)
        badges.push_back({tr("segment %1").arg(segments[task.index()] + 1), m_colours.mutedText});
}

void BoxStates::addPlanOfFold(std::vector<Badge>& badges, BoxId box) const {
    const FoldTotal now = totalOf(box);
    const FoldTotal last = m_drawing.totals.atEnd(box);
    if (awaitsReplay(box))
        badges.push_back({tr("to recompute"), m_colours.recompute, false, QStringLiteral("↻")});
    else if (last.recomputes > 0)
        badges.push_back({tr("↻ %1 of %2").arg(now.recomputes).arg(last.recomputes),
                          m_colours.recompute, now.recomputes > 0,
                          QStringLiteral("↻%1").arg(now.recomputes)});
    if (now.bytes > 0)
        badges.push_back({qs(formatBytes(now.bytes)), m_colours.forward});
}

std::vector<Badge> BoxStates::badges(BoxId id) const {
    const JointGraph& joint = m_walk.joint();
    const Box& box = m_scene[id];
    const ComputeNode& node = joint.graph[box.node];
    std::vector<Badge> badges;
    const auto add = [&](const QString& text, const QColor& colour, bool filled) {
        badges.push_back({text, colour, filled, text});
    };
    if (const Reading value = m_moment.snapshot.read(box.node, Facet::Value);
        node.type.rank() > 0 && value.kind == Reading::Kind::Known && !value.statistics.finite())
        add(value.statistics.nanCount > 0 ? "nan" : "inf", m_colours.nan, true);
    if (const auto pin = m_moment.pins.find(id); pin != m_moment.pins.end() && m_moment.memory)
        badges.push_back({pin->second ? tr("keep") : tr("drop"), m_colours.accent, pin->second,
                          QString(pin->second ? u'◆' : u'◇')});
    if (m_moment.kinks.contains(id) && hasRun(id))
        badges.push_back({tr("kink"), m_colours.warning, true, QStringLiteral("∠")});
    if (showsPlan() && box.folded)
        addPlanOfFold(badges, id);
    else if (showsPlan())
        addPlanOfNode(badges, id);
    if (node.origin.pass && !box.folded)
        add(passSymbol(node.origin.pass), m_colours.of(node.origin.pass), false);
    if (box.stubs > 0)
        add(QStringLiteral("→%1").arg(box.stubs), m_colours.mutedText, false);
    if (statusOf(id) == NodeState::Status::Unused)
        badges.push_back({tr("unused"), m_colours.mutedText});
    // In a circuit, a lone output is the wire that leads nowhere.
    if (m_drawing.style.circuit && joint.outputs.size() == 1)
        return badges;
    for (std::size_t output = 0; output < joint.outputs.size(); ++output) {
        if (m_scene.boxOf(joint.outputs[output].node) == id) {
            badges.push_back({tr("output"), m_colours.mutedText, output == joint.chosen});
            break;
        }
    }
    return badges;
}

} // namespace tapewalk::ui
