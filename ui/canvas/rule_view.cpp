#include "ui/canvas/rule_view.h"

#include "engine/debugger/explanation.h"
#include "ui/theme/notation.h"
#include "ui/theme/text.h"

#include <algorithm>

namespace tapewalk::ui {
namespace {

constexpr QSizeF opSize(164, 48);
constexpr double opPitch = opSize.width() + 36;
constexpr double opTop = 74;
constexpr double ruleMargin = 14;

} // namespace

RuleView::RuleView(GraphPainter& graph)
    : m_graph(graph), m_joint(graph.drawing()->walk->joint()),
      m_event(graph.drawing()->walk->timeline().events()[graph.moment().snapshot.cursor().step]),
      m_ops(graph.drawing()->walk->timeline().opsOf(graph.moment().snapshot.cursor().step)) {
    if (m_event.step >= 0)
        m_flows = m_joint.steps[m_event.step].flows;
}

std::optional<std::size_t> RuleView::placeOf(NodeId node) const {
    const auto found = std::ranges::find(m_ops, node);
    return found == m_ops.end() ? std::nullopt : std::optional<std::size_t>(found - m_ops.begin());
}

QString RuleView::nameOf(NodeId node) const {
    if (m_joint.primal[node.index()] || m_joint.graph[node].isLiteral())
        return qs(m_joint.names.label(node));
    const bool reverse = m_joint.mode == Mode::Reverse;
    for (const Flow& flow : m_flows) {
        if (node == flow.incoming)
            return derivativeText(m_joint, reverse ? m_event.node : flow.operand);
        if (node == flow.sum || node == flow.old)
            return derivativeText(m_joint, reverse ? flow.operand : m_event.node);
    }
    const std::optional<std::size_t> place = placeOf(node);
    return place ? QStringLiteral("r%1").arg(*place + 1) : qs(m_joint.graph[node].op->name);
}

void RuleView::paintOperands(const Ink& ink, std::size_t op, const QRectF& rect,
                             std::size_t first) const {
    constexpr std::size_t mostAbove = 3;
    std::vector<NodeId> above;
    for (const NodeId input : m_joint.graph[m_ops[op]].inputs) {
        const std::optional<std::size_t> place = placeOf(input);
        if (!place || *place < first) {
            if (!m_joint.graph[input].isLiteral() && above.size() < mostAbove)
                above.push_back(input);
            continue;
        }
        const QRectF source = rect.translated(-opPitch * (op - *place), 0);
        const bool next = *place + 1 == op;
        const QPointF from = next ? QPointF(source.right(), source.center().y())
                                  : QPointF(source.center().x() + 14, source.bottom());
        const QPointF to =
            next ? QPointF(rect.left(), from.y()) : QPointF(rect.center().x() - 14, rect.bottom());
        const QPointF dip(0, next ? 0 : 30);
        QPainterPath path(from);
        path.cubicTo(from + dip, to + dip, to);
        ink.painter.strokePath(path, ink.pen(ink.colours.edge, 1.25));
        ink.arrowhead(to, next ? QPointF(1, 0) : QPointF(0, -1), ink.colours.edge);
    }
    const double room = opPitch / std::max<double>(1, above.size());
    for (std::size_t index = 0; index < above.size(); ++index) {
        const bool primal = m_joint.primal[above[index].index()];
        Scribe scribe = ink.scribe();
        const Badge badge{ink.lettering.fitted(Lettering::Formula, nameOf(above[index]), room - 12),
                          primal ? ink.colours.forward : ink.colours.backward};
        const double offset = index - (above.size() - 1) / 2.0;
        QRectF tag(0, 0, scribe.widthOfBadge(badge.text), 19);
        tag.moveCenter({rect.center().x() + offset * room, rect.top() - 31});
        const QPointF to(tag.center().x(), rect.top());
        ink.painter.setPen(ink.pen(ink.colours.edge, 1.25));
        ink.painter.drawLine(tag.center(), to);
        ink.arrowhead(to, {0, 1}, ink.colours.edge);
        scribe.badge(tag, badge);
        ink.paint(scribe.marks);
    }
}

void RuleView::paintOp(const Ink& ink, std::size_t op, const QRectF& rect) const {
    const ComputeNode& node = m_joint.graph[m_ops[op]];
    const bool done = op <= m_graph.moment().snapshot.cursor().op;
    const QColor colour =
        m_joint.primal[node.id.index()] ? ink.colours.forward : ink.colours.backward;
    Look look = Look::of(done ? NodeState::Status::Live : NodeState::Status::NotRun, ink.colours);
    if (done)
        look.swatch.border = colour;
    if (op == m_graph.moment().snapshot.cursor().op)
        ink.halo(rect);
    ink.plate(rect, look);

    const QRectF line(rect.left() + Form::inset, rect.top() + 6, rect.width() - 2 * Form::inset,
                      Form::line);
    const QString formula = spelledWith(node, [this](NodeId operand) { return nameOf(operand); });
    Scribe scribe = ink.scribe();
    if (m_joint.primal[node.id.index()] && !m_joint.names.isNamed(node.id))
        scribe.heading(line, formula, Lettering::Formula, {}, look.swatch.text);
    else
        scribe.heading(line, nameOf(node.id), Lettering::Name, {"= " + formula, qs(node.op->name)},
                       look.swatch.text);
    ink.paint(scribe.marks);
    if (done)
        ink.paint(m_graph.faces().ofHolder(node.id, line.translated(0, Form::line + 3), colour));
}

void RuleView::paint(QPainter& painter, double width) const {
    const Ink ink = m_graph.ink(painter);
    const std::size_t current = m_graph.moment().snapshot.cursor().op;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillRect(QRectF(0, 0, width, height), ink.colours.tint(ink.colours.backward, 0.05));
    painter.fillRect(QRectF(0, 0, width, 1), ink.colours.border);

    const QString whose =
        m_event.step < 0 ? QString() : qs(describe(m_joint.steps[m_event.step].rule));
    const QString place = tr("operation %1 of %2").arg(current + 1).arg(m_ops.size());
    Scribe scribe = ink.scribe();
    scribe.heading(QRectF(ruleMargin, 6, width - 2 * ruleMargin, Form::line),
                   tr("Inside %1").arg(qs(m_joint.names.label(m_event.node))), Lettering::Name,
                   {whose.isEmpty() ? place : place + " · " + whose, place}, ink.colours.text);
    ink.paint(scribe.marks);

    const std::size_t fitting =
        std::max(1.0, (width - 2 * ruleMargin + opPitch - opSize.width()) / opPitch);
    const std::size_t shown = std::min(m_ops.size(), fitting);
    const std::size_t first =
        std::min(current - std::min(current, shown / 2), m_ops.size() - shown);
    const double left = (width - (shown - 1.0) * opPitch - opSize.width()) / 2;
    const auto rectOf = [&](std::size_t op) {
        return QRectF(QPointF(left + (op - first) * opPitch, opTop), opSize);
    };
    for (std::size_t op = first; op < first + shown; ++op) {
        paintOp(ink, op, rectOf(op));
        paintOperands(ink, op, rectOf(op), first);
    }
}

} // namespace tapewalk::ui
