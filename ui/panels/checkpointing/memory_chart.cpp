#include "ui/panels/checkpointing/memory_chart.h"

#include "engine/checkpointing/usage.h"
#include "engine/tensor/number_text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>

namespace tapewalk::ui {
namespace {

QColor passingMemoryColour() {
    return theme().tint(theme().text, 0.13);
}

} // namespace

MemoryChart::MemoryChart(Debugger& debugger) : StepChart(tr("Memory"), debugger) {}

void MemoryChart::adopt(bool sameGraph) {
    if (!sameGraph)
        m_plainPeak = Usage(walk().workload()).plainPeak();
}

/// It reaches the peak without checkpointing, so that the curve sinks as the budget does.
ChartScale MemoryChart::byteScale(const QRectF& plot) const {
    const Plan& plan = walk().plan();
    const auto peak = static_cast<double>(std::max<Index>({plan.peakBytes, m_plainPeak, 1}));
    const double budget = std::min(static_cast<double>(plan.budgetBytes.value_or(0)), 1.5 * peak);
    const double headroom = std::min(QFontMetricsF(labelFont()).height() / plot.height(), 0.5);
    return {0, std::max(peak, budget) / (1 - headroom), plot.bottom(), plot.top()};
}

QPointF MemoryChart::peakIn(const QRectF& plot) const {
    return {stepScale(plot)(static_cast<double>(walk().timeline().peakStep())),
            byteScale(plot)(static_cast<double>(walk().plan().peakBytes))};
}

QString MemoryChart::peakText() const {
    return tr("peak %1").arg(qs(formatBytes(walk().plan().peakBytes)));
}

QRectF MemoryChart::peakLabel(const QRectF& plot) const {
    QRectF box = calloutBox(peakText());
    box.moveBottomLeft(peakIn(plot) + QPointF(6, -2));
    if (box.right() > plot.right())
        box.moveRight(peakIn(plot).x() - 6);
    return box;
}

bool MemoryChart::isOnPeak(const QPointF& point) const {
    return QLineF(point, peakPoint()).length() < 12 || peakLabel(plotArea(size())).contains(point);
}

void MemoryChart::paintBody(QPainter& painter, const QSizeF& size) const {
    const QRectF plot = plotArea(size);
    paintLeftAxis(painter, plot, byteScale(plot), ChartTicks::bytes());
    paintBands(painter, plot);
    paintBottomAxis(painter, plot, stepScale(plot), ChartTicks::wholeNumbers(), tr("step"));
    paintLandmarks(painter, plot);

    paintLegend(painter, size, legend());
}

ChartLegend MemoryChart::legend() const {
    const bool reverse = walk().joint().mode == Mode::Reverse;
    return {accessibleName(),
            {{tr("inputs"), theme().pinned},
             {tr("values"), theme().activations},
             {reverse ? tr("gradients") : tr("tangents"), theme().gradients},
             {tr("during the step"), passingMemoryColour()}}};
}

void MemoryChart::paintBands(QPainter& painter, const QRectF& plot) const {
    const std::vector<Memory>& memory = walk().timeline().memory();
    const ChartScale bytes = byteScale(plot);
    const std::size_t columns = std::min(memory.size(), static_cast<std::size_t>(plot.width()));
    const double width = plot.width() / static_cast<double>(columns);
    const QColor colours[] = {passingMemoryColour(), theme().gradients, theme().activations,
                              theme().pinned};
    std::vector<QPolygonF> outlines(std::size(colours), QPolygonF{plot.bottomLeft()});
    for (std::size_t column = 0; column < columns; ++column) {
        const std::size_t first = column * memory.size() / columns;
        const auto shared =
            std::span(memory).subspan(first, (column + 1) * memory.size() / columns - first);
        const Memory most = std::ranges::max(shared, {}, &Memory::peak);
        const Index tops[] = {most.peak, most.total(), most.pinned + most.activations, most.pinned};
        const double left = plot.left() + static_cast<double>(column) * width;
        for (std::size_t band = 0; band < outlines.size(); ++band) {
            const double y = bytes(static_cast<double>(tops[band]));
            outlines[band] << QPointF(left, y) << QPointF(left + width, y);
        }
    }
    painter.save();
    // Upright edges are crisper without it, and far quicker.
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setPen(Qt::NoPen);
    for (std::size_t band = 0; band < outlines.size(); ++band) {
        painter.setBrush(colours[band]);
        painter.drawPolygon(outlines[band] << plot.bottomRight());
    }
    painter.restore();
}

void MemoryChart::paintLandmarks(QPainter& painter, const QRectF& plot) const {
    const Plan& plan = walk().plan();
    const ChartScale bytes = byteScale(plot);
    if (plan.budgetBytes && static_cast<double>(*plan.budgetBytes) <= bytes.high) {
        const double y = bytes(static_cast<double>(*plan.budgetBytes));
        painter.setPen(QPen(theme().text, 1, Qt::DashLine));
        painter.drawLine(QPointF(plot.left(), y), QPointF(plot.right(), y));
        const QString text = tr("budget %1").arg(qs(formatBytes(*plan.budgetBytes)));
        QRectF box = calloutBox(text);
        box.moveBottomLeft({plot.left() + 6, y - 1});
        paintCallout(painter, box, text, theme().text);
    }
    if (walk().joint().mode == Mode::Reverse) {
        const QPointF held(stepScale(plot)(static_cast<double>(walk().timeline().forwardEnd())),
                           bytes(static_cast<double>(plan.heldBytes)));
        const QString text = tr("held %1").arg(qs(formatBytes(plan.heldBytes)));
        QRectF box = calloutBox(text);
        box.moveBottomRight(held - QPointF(6, 4));
        box.moveLeft(std::max(box.left(), plot.left()));
        painter.setPen(QPen(theme().mutedText, 1, Qt::DotLine));
        painter.drawLine(held, QPointF(held.x(), plot.bottom()));
        paintMark(painter, ChartKey::Mark::Dot, held, 2.5, theme().text);
        if (!box.intersects(peakLabel(plot)))
            paintCallout(painter, box, text, theme().mutedText);
    }
    paintMark(painter, ChartKey::Mark::Dot, peakIn(plot), 6, theme().base);
    paintMark(painter, ChartKey::Mark::Dot, peakIn(plot), 4.5, theme().accent);
    QFont link = labelFont();
    link.setUnderline(true);
    painter.setFont(link);
    paintCallout(painter, peakLabel(plot), peakText(), theme().accent);
}

QString MemoryChart::tipAt(const QPointF& point) const {
    if (isOnPeak(point))
        return tr("Click to list what is in memory at the peak.");
    const std::size_t step = stepAt(point.x());
    const Memory& memory = walk().timeline().memory()[step];
    return tr("%1\n%2 of inputs and constants, %3 of computed values, %4 of derivatives")
        .arg(stepTitle(step), qs(formatBytes(memory.pinned)), qs(formatBytes(memory.activations)),
             qs(formatBytes(memory.gradients)));
}

void MemoryChart::mousePressEvent(QMouseEvent* event) {
    if (isLive() && isOnPeak(event->position()))
        Q_EMIT peakClicked();
    else
        StepChart::mousePressEvent(event);
}

} // namespace tapewalk::ui
