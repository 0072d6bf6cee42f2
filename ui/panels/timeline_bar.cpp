#include "ui/panels/timeline_bar.h"

#include "engine/debugger/explanation.h"
#include "engine/tensor/number_text.h"
#include "ui/document/wording.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {
namespace {

constexpr double timelineMargin = 14;

} // namespace

TimelineBar::TimelineBar(Workbench& workbench)
    : Panel(workbench, Change::Cursor | Change::Selection | Change::Values | Change::Theme) {
    setAccessibleName(tr("Timeline and memory"));
    setCursor(Qt::PointingHandCursor);
    setFixedHeight(2 * fontMetrics().height() + 48);
}

double TimelineBar::positionOf(std::size_t step) const {
    return chart().left() + (static_cast<double>(step) + 0.5) * stepWidth();
}

QString TimelineBar::summary() const {
    if (!m_plan || isStale())
        return {};
    const Memory& now = walk()->timeline().memory()[debugger().cursor().step];
    const Index count = m_plan->recomputeCount;
    return tr("Now %1 · peak %2 · %3")
        .arg(qs(formatBytes(now.total())), qs(formatBytes(m_plan->peakBytes)),
             count == 1 ? tr("1 recompute") : tr("%1 recomputes").arg(count));
}

void TimelineBar::refresh(Changes changes) {
    if (changes & Change::Theme)
        m_backdrop = {};
    if (walk() && (changes & Change::Plan || m_plan != snapshot().plan())) {
        m_plan = snapshot().plan();
        m_backdrop = {};
        m_marks.clear();
        const std::vector<Event>& events = walk()->timeline().events();
        for (std::size_t step = 0; step < events.size() && m_plan; ++step)
            if (events[step].kind == Event::Kind::Recompute)
                m_marks.push_back(step);
    }
    setAccessibleDescription(summary());
    update();
}

bool TimelineBar::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || !m_plan)
        return Panel::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const std::size_t step = stepAt(help->x());
    const QString text =
        tr("Step %1: %2\n%3 in memory")
            .arg(QString::number(step), qs(explain(*walk(), {step}, nullptr).headline),
                 qs(formatBytes(walk()->timeline().memory()[step].total())));
    QToolTip::showText(help->globalPos(), plainTip(text), this);
    return true;
}

void TimelineBar::paintEvent(QPaintEvent*) {
    if (m_backdrop.size() != size() * devicePixelRatio())
        paintBackdrop();
    QPainter painter(this);
    painter.drawPixmap(0, 0, m_backdrop);
    if (!walk() || isStale())
        return;
    painter.setPen(theme().text);
    painter.drawText(QRectF(chart().left(), 3, chart().width(), fontMetrics().height()),
                     Qt::AlignRight, summary());
    paintCursor(painter);
}

void TimelineBar::mousePressEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
}

void TimelineBar::mouseMoveEvent(QMouseEvent* event) {
    if (!walk() || !(event->buttons() & Qt::LeftButton))
        return;
    debugger().setPlaying(false);
    debugger().setCursor({stepAt(event->position().x())});
}

QRectF TimelineBar::chart() const {
    const double top = fontMetrics().height() + 7;
    return {timelineMargin, top, width() - 2 * timelineMargin, track().top() - top - 1};
}

QRectF TimelineBar::track() const {
    const double thickness = fontMetrics().height();
    return {timelineMargin, height() - thickness - 5, width() - 2 * timelineMargin, thickness};
}

double TimelineBar::stepWidth() const {
    return chart().width() / static_cast<double>(walk()->timeline().events().size());
}

std::size_t TimelineBar::stepAt(double x) const {
    const auto last = static_cast<double>(walk()->timeline().lastStep());
    return static_cast<std::size_t>(std::clamp((x - chart().left()) / stepWidth(), 0.0, last));
}

void TimelineBar::paintBackdrop() {
    m_backdrop = QPixmap(size() * devicePixelRatio());
    m_backdrop.setDevicePixelRatio(devicePixelRatio());
    m_backdrop.fill(theme().window);
    QPainter painter(&m_backdrop);
    painter.fillRect(0, 0, width(), 1, theme().border);
    if (!walk())
        return;
    painter.setFont(font());
    paintLegend(painter);
    if (m_plan)
        paintMemory(painter);
    paintTrack(painter);
    paintMarks(painter);
}

void TimelineBar::paintMemory(QPainter& painter) const {
    const std::vector<Memory>& memory = walk()->timeline().memory();
    const QRectF box = chart();
    const double scale = box.height() / static_cast<double>(std::max<Index>(m_plan->peakBytes, 1));
    const std::size_t columns = std::min(memory.size(), static_cast<std::size_t>(box.width()));
    const double wide = box.width() / static_cast<double>(columns);
    for (std::size_t column = 0; column < columns; ++column) {
        // Where steps share a column, the fullest speaks for them.
        const Memory& most = *std::ranges::max_element(
            memory.begin() + column * memory.size() / columns,
            memory.begin() + (column + 1) * memory.size() / columns, {}, &Memory::peak);
        const std::pair<Index, QColor> bands[] = {
            {most.peak, mix(theme().window, theme().text, 0.1)},
            {most.total(), theme().gradients},
            {most.pinned + most.activations, theme().activations},
            {most.pinned, theme().pinned}};
        for (const auto& [bytes, colour] : bands)
            painter.fillRect(QRectF(box.left() + column * wide, box.bottom() - bytes * scale,
                                    wide > 6 ? wide - 1 : wide, bytes * scale),
                             colour);
    }
}

void TimelineBar::paintTrack(QPainter& painter) const {
    const bool reverse = walk()->joint().mode == Mode::Reverse;
    const double turn = positionOf(walk()->timeline().forwardEnd()) + stepWidth() / 2;
    const auto paintPass = [&](double from, double to, const QColor& colour, const QString& name) {
        const QRectF box(from, track().top(), to - from - 1, track().height());
        if (box.width() <= 0)
            return;
        painter.fillRect(box, mix(theme().window, colour, 0.17));
        painter.setPen(colour);
        const QRectF label = painter.boundingRect(box.adjusted(6, 0, 0, 0), Qt::AlignVCenter, name);
        if (box.width() > label.width() + 12)
            painter.drawText(label, Qt::AlignVCenter, name);
    };
    painter.setFont(textFont(0.9));
    paintPass(track().left(), turn, theme().forward,
              reverse ? tr("forward pass") : tr("forward pass, with tangents"));
    paintPass(turn, track().right(), theme().backward, tr("backward pass"));
}

void TimelineBar::paintMarks(QPainter& painter) const {
    const bool roomy = stepWidth() >= 12;
    painter.setFont(mathFont());
    painter.setPen(inkOn(theme().recompute));
    int painted = -1;
    for (const std::size_t step : m_marks) {
        const double wide = std::max(stepWidth() - 1, 1.0);
        QRectF box(positionOf(step) - stepWidth() / 2, track().top(), wide, track().height());
        if (std::exchange(painted, qRound(box.left())) == qRound(box.left()))
            continue;
        // Narrow marks leave the pass's name readable.
        if (!roomy)
            box.setRect(box.left(), box.top() - 3, wide, 6);
        painter.fillRect(box, theme().recompute);
        if (roomy)
            painter.drawText(box, Qt::AlignCenter, QStringLiteral("↻"));
    }
}

void TimelineBar::paintLegend(QPainter& painter) const {
    QRectF box(chart().left(), 3, chart().width(), fontMetrics().height());
    const auto write = [&](const QString& text, const QColor& colour) {
        painter.setPen(colour);
        painter.drawText(box, Qt::AlignVCenter, text);
        box.setLeft(box.left() + fontMetrics().horizontalAdvance(text) + 14);
    };
    write(tr("Memory"), theme().text);
    const bool reverse = walk()->joint().mode == Mode::Reverse;
    std::vector<std::pair<QString, QColor>> entries{
        {tr("inputs (pinned)"), theme().pinned},
        {tr("values (activations)"), theme().activations},
        {reverse ? tr("adjoints (gradients)") : tr("tangents"), theme().gradients},
        {tr("during the step"), mix(theme().window, theme().text, 0.1)}};
    if (!m_marks.empty())
        entries.emplace_back(tr("↻ recompute"), theme().recompute);
    const int reserved = fontMetrics().horizontalAdvance(summary()) + 50;
    for (const auto& [name, colour] : entries) {
        if (fontMetrics().horizontalAdvance(name) + reserved > box.width())
            break;
        painter.fillRect(QRectF(box.left(), box.center().y() - 4, 9, 9), colour);
        box.setLeft(box.left() + 13);
        write(name, theme().mutedText);
    }
}

void TimelineBar::paintCursor(QPainter& painter) const {
    const double x = positionOf(debugger().cursor().step);
    const double future = x + stepWidth() / 2;
    painter.fillRect(QRectF(future, chart().top(), width() - future, chart().height() + 1),
                     withAlpha(theme().window, 0.4));
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().accent);
    if (const NodeId node = debugger().selection(); node && m_plan)
        for (const std::uint32_t step : walk()->timeline().stepsOf(node))
            painter.drawEllipse(QPointF(positionOf(step), track().bottom() + 2), 2.5, 2.5);
    const double top = chart().top();
    painter.fillRect(QRectF(x - 1, top, 2, track().bottom() - top), theme().text);
    painter.setPen(QPen(theme().text, 1.2));
    painter.setBrush(theme().cursor);
    painter.drawPolygon(QPolygonF{
        {x - 5.5, top}, {x + 5.5, top}, {x + 5.5, top + 5}, {x, top + 11}, {x - 5.5, top + 5}});
}

} // namespace tapewalk::ui
