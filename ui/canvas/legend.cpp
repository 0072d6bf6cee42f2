#include "ui/canvas/legend.h"

#include "engine/tensor/number_text.h"
#include "ui/theme/text.h"

namespace tapewalk::ui {
namespace {

constexpr QSizeF markSize(18, 11);
constexpr double legendLine = 19;
constexpr double legendMargin = 10;

} // namespace

Legend::Legend(const GraphPainter& graph, double width) : m_graph(graph) {
    addStates();
    addDerivatives();
    QPointF at(legendMargin, 3);
    for (Entry& entry : m_entries) {
        const double extent =
            markSize.width() + 5 + graph.lettering().width(Lettering::Small, entry.text);
        if (at.x() > legendMargin && at.x() + extent > width - legendMargin)
            at = {legendMargin, at.y() + legendLine};
        entry.rect = QRectF(at, QSizeF(extent, legendLine));
        at.rx() += extent + 9;
    }
    m_height = at.y() + legendLine + 3;
}

void Legend::addState(NodeState::Status status, const QString& text, const QString& tip) {
    m_entries.push_back({text, tip, [status](const Ink& ink, const QRectF& rect) {
                             ink.plate(rect, Look::of(status, ink.colours), 3);
                         }});
}

void Legend::addStates() {
    using Status = NodeState::Status;
    const Walk& walk = *m_graph.drawing()->walk;
    const Moment& moment = m_graph.moment();
    if (moment.norms) {
        m_entries.push_back(
            {tr("norm, %1 to %2")
                 .arg(qs(formatNumber(moment.norms->least, 2)),
                      qs(formatNumber(moment.norms->greatest, 2))),
             tr("The deeper the colour, the larger the derivative, by its logarithm."),
             [](const Ink& ink, const QRectF& rect) {
                 QLinearGradient scale(rect.topLeft(), rect.topRight());
                 scale.setColorAt(0, ink.colours.magnitude(NormScale::palest));
                 scale.setColorAt(1, ink.colours.magnitude(NormScale::deepest));
                 ink.painter.fillRect(rect, scale);
             }});
        return;
    }
    addState(Status::Pinned, tr("input"), tr("Inputs and constants stay in memory throughout."));
    addState(Status::NotRun, tr("not run"), tr("The forward pass has not come to it yet."));
    addState(Status::Live, tr("live"), tr("Its value is in memory, for now."));
    const Plan* plan = moment.snapshot.plan();
    if (!plan)
        return;
    if (walk.joint().mode == Mode::Reverse)
        addState(Status::Stored, tr("stored"),
                 tr("The tape keeps its value for the backward pass."));
    addState(Status::Freed, tr("freed"), tr("Its value has left memory, and is only shown."));
    if (plan->recomputeCount > 0) {
        addState(Status::ToBeRecomputed, tr("to recompute"),
                 tr("Its value was dropped to save memory, and will be computed again."));
        addState(Status::Recomputed, tr("recomputed ↻"), tr("Its value has been computed again."));
    }
}

void Legend::addDerivatives() {
    const bool reverse = m_graph.drawing()->walk->joint().mode == Mode::Reverse;
    m_entries.push_back(
        {reverse ? tr("adjoint") : tr("tangent"),
         reverse ? tr("A node's adjoint is how fast the output changes when the node does.")
                 : tr("A node's tangent is how fast it changes when the chosen input does."),
         [reverse](const Ink& ink, const QRectF& rect) {
             const QPointF left(rect.left(), rect.center().y());
             const QPointF right(rect.right(), rect.center().y());
             ink.painter.setPen(
                 ink.pen(ink.colours.backward, 2, reverse ? Qt::DotLine : Qt::SolidLine));
             ink.painter.drawLine(left + QPointF(2, 0), right - QPointF(2, 0));
             ink.arrowhead(reverse ? left : right, {reverse ? -1.0 : 1.0, 0}, ink.colours.backward,
                           8);
         }});
    m_entries.push_back({tr("not reached"), tr("A number will come here at a later step."),
                         [](const Ink& ink, const QRectF& rect) { ink.emptySlot(rect); }});
    m_entries.push_back(
        {tr("no dependency"), tr("No derivative ever flows here, which is not the same as a zero."),
         [](const Ink& ink, const QRectF& rect) {
             ink.lettering.draw(ink.painter, Lettering::Number, ink.colours.mutedText,
                                rect.center(), QStringLiteral("—"), Qt::AlignHCenter);
         }});
}

void Legend::paint(QPainter& painter) const {
    const Ink ink = m_graph.ink(painter);
    painter.setRenderHint(QPainter::Antialiasing);
    for (const Entry& entry : m_entries) {
        const QPointF middle(entry.rect.left(), entry.rect.center().y());
        entry.mark(ink, QRectF(middle - QPointF(0, markSize.height() / 2), markSize));
        ink.lettering.draw(painter, Lettering::Small, ink.colours.mutedText,
                           middle + QPointF(markSize.width() + 5, 0), entry.text);
    }
}

QString Legend::tipAt(QPointF point) const {
    for (const Entry& entry : m_entries)
        if (entry.rect.contains(point))
            return entry.tip;
    return {};
}

} // namespace tapewalk::ui
