#include "ui/panels/checkpointing/step_chart.h"

#include "ui/document/wording.h"
#include "ui/panels/checkpointing/lab.h"

#include <QMouseEvent>

#include <algorithm>

namespace tapewalk::ui {

StepChart::StepChart(const QString& name, Debugger& debugger) : Chart(name), m_debugger(debugger) {
    setCursor(Qt::PointingHandCursor);
}

void StepChart::follow() {
    setPlaceholder(labPlaceholder(m_debugger));
    m_step = m_debugger.cursor().step;
    m_node = m_debugger.walk() ? m_debugger.subject() : NodeId();
    if (m_walk != m_debugger.walk()) {
        auto previous = std::exchange(m_walk, m_debugger.walk());
        if (m_walk)
            adopt(previous && previous->problem() == m_walk->problem());
        discard(std::move(previous));
        redraw();
    }
    update();
}

double StepChart::xOf(std::size_t step) const {
    return stepScale(plotArea(size()))(static_cast<double>(step));
}

ChartScale StepChart::stepScale(const QRectF& plot) const {
    return {-0.5, static_cast<double>(walk().timeline().lastStep()) + 0.5, plot.left(),
            plot.right()};
}

std::size_t StepChart::stepAt(double x) const {
    const auto last = static_cast<double>(walk().timeline().lastStep());
    return static_cast<std::size_t>(
        std::clamp(stepScale(plotArea(size())).valueAt(x) + 0.5, 0.0, last));
}

QString StepChart::stepTitle(std::size_t step) const {
    const Event& event = walk().timeline().events()[step];
    QString title = tr("Step %1: %2 %3")
                        .arg(QString::number(step), Wording::kind(event.kind).toLower(),
                             Wording::label(walk(), event.node));
    if (event.kind == Event::Kind::Recompute && event.step >= 0)
        title += tr(", for the step of %1")
                     .arg(Wording::label(walk(), walk().joint().steps[event.step].source));
    return title;
}

void StepChart::paintOverlay(QPainter& painter, const QSizeF& size) const {
    const QRectF plot = plotArea(size);
    paintCursorLine(painter, plot, stepScale(plot)(static_cast<double>(m_step)));
}

void StepChart::mousePressEvent(QMouseEvent* event) {
    StepChart::mouseMoveEvent(event);
}

void StepChart::mouseMoveEvent(QMouseEvent* event) {
    if (!isLive() || !(event->buttons() & Qt::LeftButton))
        return;
    m_debugger.setPlaying(false);
    m_debugger.setCursor({stepAt(event->position().x())});
}

} // namespace tapewalk::ui
