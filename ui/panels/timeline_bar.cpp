#include "ui/panels/timeline_bar.h"

#include "engine/debugger/explanation.h"
#include "engine/tensor/number_text.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QAction>
#include <QMouseEvent>
#include <QPainter>
#include <QToolButton>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {
namespace {

constexpr int timelineMargin = 14;
constexpr int chartButtonSide = 22;
constexpr auto widestBytes = "888.8 MiB";

QColor workspaceColour() {
    return mix(theme().window, theme().text, 0.12);
}

} // namespace

TimelineBar::TimelineBar(Workbench& workbench)
    : Panel(workbench,
            Change::Cursor | Change::Selection | Change::Values | Change::Theme | Change::Ideas),
      m_chartAction(new QAction(tr("&Memory Chart"), this)), m_chartButton(new QToolButton(this)) {
    setAccessibleName(tr("Timeline"));
    setCursor(Qt::PointingHandCursor);
    m_chartAction->setCheckable(true);
    m_chartAction->setShortcut(tr("Ctrl+M"));
    m_chartAction->setToolTip(tr("Open or close the chart of memory at every step (Ctrl+M)"));
    m_chartAction->setIconVisibleInMenu(false);
    m_chartButton->setDefaultAction(m_chartAction);
    m_chartButton->setFocusPolicy(Qt::TabFocus);
    connect(m_chartAction, &QAction::toggled, this, [this](bool open) {
        if (open)
            debugger().showIdea(Idea::Memory);
        fitToFont();
    });
    fitToFont();
}

double TimelineBar::positionOf(std::size_t step) const {
    return track().left() + (static_cast<double>(step) + 0.5) * stepWidth();
}

int TimelineBar::chartHeight() const {
    return isOpen() ? 6 * fontMetrics().height() : 0;
}

Index TimelineBar::fullScale() const {
    // Recomputing can raise the peak a little, so there is room above.
    return m_plan && m_peakStoringAll > 0 ? std::max(m_peakStoringAll * 5 / 4, m_plan->peakBytes)
                                          : 0;
}

QString TimelineBar::summary() const {
    if (!m_plan || isStale() || !showsMemory())
        return {};
    const Memory& now = walk()->timeline().memory()[debugger().cursor().step];
    QString text = tr("Now %1 · peak %2")
                       .arg(qs(formatBytes(now.total())), qs(formatBytes(m_plan->peakBytes)));
    if (const Index count = m_plan->recomputeCount; count > 0)
        text += count == 1 ? tr(" · 1 recomputation") : tr(" · %1 recomputations").arg(count);
    return text;
}

void TimelineBar::refresh(Changes changes) {
    if (walk() && (changes & Change::Plan || m_plan != snapshot().plan())) {
        m_plan = snapshot().plan();
        m_backdrop = {};
        m_marks.clear();
        const std::vector<Event>& events = walk()->timeline().events();
        for (std::size_t step = 0; step < events.size() && m_plan; ++step)
            if (events[step].kind == Event::Kind::Recompute)
                m_marks.push_back(step);
    }
    if (walk() && changes & Change::Graph)
        findScale();
    if (changes & (Change::Theme | Change::Ideas | Change::Plan)) {
        if (!showsMemory())
            m_chartAction->setChecked(false);
        fitToFont();
    }
    setAccessibleDescription(summary());
    update();
}

void TimelineBar::findScale() {
    m_planner.cancel();
    if (walk()->plan().strategy == CheckpointingStrategy::None) {
        m_peakStoringAll = walk()->plan().peakBytes;
        return;
    }
    m_peakStoringAll = 0;
    const auto adopt = [this](Index peak) {
        m_peakStoringAll = peak;
        m_backdrop = {};
        update();
    };
    m_planner.start(
        [problem = walk()->problem()](const std::stop_token& stop) {
            return makePlan(problem->workload, {}, stop).peakBytes;
        },
        adopt, [this, adopt](const Error&) { adopt(walk()->plan().peakBytes); });
}

void TimelineBar::fitToFont() {
    const int line = fontMetrics().height();
    setFixedHeight(line + 13 + chartHeight());
    const QString widest = walk() ? reading(walk()->timeline().lastStep(), widestBytes) : QString();
    m_readingWidth = (widest.isEmpty() ? 0 : fontMetrics().horizontalAdvance(widest) + 12) +
                     (showsMemory() && !isOpen() ? chartButtonSide : 0);
    m_chartAction->setIcon(icon(isOpen() ? "down" : "up", &Theme::mutedText));
    m_chartButton->setVisible(showsMemory());
    m_chartButton->setGeometry(width() - chartButtonSide - 6, (line + 14 - chartButtonSide) / 2,
                               chartButtonSide, chartButtonSide);
    m_backdrop = {};
    update();
}

bool TimelineBar::isOpen() const {
    return m_chartAction->isChecked();
}

QString TimelineBar::reading(std::size_t step, const QString& bytes) const {
    QStringList parts;
    // A presentation has no top bar to say it.
    if (window()->isFullScreen())
        parts << tr("Step %1 of %2").arg(step).arg(walk()->timeline().lastStep());
    if (showsMemory() && !isOpen())
        parts << tr("Memory %1").arg(bytes);
    return parts.join(" · ");
}

bool TimelineBar::event(QEvent* event) {
    if (event->type() == QEvent::FontChange || event->type() == QEvent::Resize)
        fitToFont();
    if (event->type() != QEvent::ToolTip || !m_plan)
        return Panel::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const std::size_t step = stepAt(help->x());
    QString text = tr("Step %1: %2")
                       .arg(QString::number(step), qs(explain(*walk(), {step}, nullptr).headline));
    if (showsMemory())
        text += tr("\nAfter it, %1 are in memory.")
                    .arg(qs(formatBytes(walk()->timeline().memory()[step].total())));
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
    paintCursor(painter);
    paintPassNames(painter);
    const std::size_t step = debugger().cursor().step;
    const std::span<const Memory> memory = snapshot().memory();
    const int line = fontMetrics().height() + 14;
    const int right = width() - timelineMargin - (showsMemory() ? chartButtonSide - 2 : 0);
    painter.setPen(theme().mutedText);
    if (isOpen()) {
        paintLegend(painter);
        painter.drawText(QRect(0, 0, right, line), Qt::AlignRight | Qt::AlignVCenter, summary());
    }
    painter.drawText(
        QRect(0, height() - line + 1, isOpen() ? width() - timelineMargin : right, line),
        Qt::AlignRight | Qt::AlignVCenter,
        reading(step, memory.empty() ? "?" : qs(formatBytes(memory[step].total()))));
}

void TimelineBar::mousePressEvent(QMouseEvent* event) {
    if (event->position().x() <= track().right() + timelineMargin)
        mouseMoveEvent(event);
    else if (showsMemory())
        m_chartAction->toggle();
}

void TimelineBar::mouseMoveEvent(QMouseEvent* event) {
    if (!walk() || !(event->buttons() & Qt::LeftButton))
        return;
    debugger().setPlaying(false);
    debugger().setCursor({stepAt(event->position().x())});
}

QRectF TimelineBar::chart() const {
    const double top = isOpen() ? fontMetrics().height() + 12 : 1;
    return {track().left(), top, track().width(), track().top() - top - 1};
}

QRectF TimelineBar::track() const {
    return QRect(timelineMargin, height() - 9, width() - 2 * timelineMargin - m_readingWidth, 4);
}

double TimelineBar::stepWidth() const {
    return track().width() / static_cast<double>(walk()->timeline().events().size());
}

std::size_t TimelineBar::stepAt(double x) const {
    const auto last = static_cast<double>(walk()->timeline().lastStep());
    return static_cast<std::size_t>(std::clamp((x - track().left()) / stepWidth(), 0.0, last));
}

template <typename Paint>
void TimelineBar::forEachColumn(const QRectF& box, const Paint& paint) const {
    const std::size_t steps = walk()->timeline().events().size();
    const auto columns = std::min(steps, static_cast<std::size_t>(std::max(box.width(), 1.0)));
    const double wide = box.width() / static_cast<double>(columns);
    const int gap = wide > 24 ? 2 : wide > 6;
    for (std::size_t column = 0; column < columns; ++column) {
        const double left = std::round(box.left() + column * wide);
        const double right = std::round(box.left() + (column + 1) * wide);
        paint(QRectF(left, box.top(), right - left - gap, box.height()), column * steps / columns,
              (column + 1) * steps / columns);
    }
}

void TimelineBar::paintBackdrop() {
    m_backdrop = QPixmap(size() * devicePixelRatio());
    m_backdrop.setDevicePixelRatio(devicePixelRatio());
    m_backdrop.fill(theme().window);
    QPainter painter(&m_backdrop);
    painter.fillRect(0, 0, width(), 1, theme().border);
    if (!walk())
        return;
    if (showsMemory() && fullScale() > 0)
        paintMemory(painter);
    paintTrack(painter);
}

void TimelineBar::paintMemory(QPainter& painter) const {
    const std::vector<Memory>& memory = walk()->timeline().memory();
    const double scale = chart().height() / static_cast<double>(fullScale());
    forEachColumn(chart(), [&](const QRectF& box, std::size_t first, std::size_t end) {
        const auto fill = [&](Index bytes, const QColor& colour) {
            painter.fillRect(box.adjusted(0, box.height() - bytes * scale, 0, 0), colour);
        };
        // Where steps share a column, the fullest speaks for them.
        const Memory& most = *std::ranges::max_element(memory.begin() + first, memory.begin() + end,
                                                       {}, &Memory::peak);
        if (!isOpen())
            return fill(most.total(), mix(theme().window, theme().activations, 0.25));
        fill(most.peak, workspaceColour());
        fill(most.total(), theme().gradients);
        fill(most.pinned + most.activations, theme().activations);
        fill(most.pinned, theme().pinned);
    });
    if (isOpen() && m_plan->strategy != CheckpointingStrategy::None) {
        const double y = std::round(chart().bottom() - m_peakStoringAll * scale);
        painter.setPen(QPen(theme().mutedText, 1, Qt::DashLine));
        painter.drawLine(QLineF(chart().left(), y, chart().right(), y));
    }
}

void TimelineBar::paintTrack(QPainter& painter) const {
    const std::vector<Event>& events = walk()->timeline().events();
    forEachColumn(track(), [&](const QRectF& box, std::size_t first, std::size_t end) {
        const auto mark = std::ranges::lower_bound(m_marks, first);
        const Event::Kind kind = events[first].kind;
        // A recomputation is taller as well, so that colour is not the only sign of it.
        if (mark != m_marks.end() && *mark < end)
            painter.fillRect(box.adjusted(0, 0, 0, 3), theme().recompute);
        else
            painter.fillRect(box,
                             kind == Event::Kind::Recompute ? theme().backward : theme().of(kind));
    });
}

void TimelineBar::paintPassNames(QPainter& painter) const {
    const double turn = positionOf(walk()->timeline().forwardEnd()) + stepWidth() / 2;
    const auto write = [&](double from, double to, const QColor& colour, const QString& name) {
        if (fontMetrics().horizontalAdvance(name) + 8 > to - from)
            return;
        painter.setPen(colour);
        painter.drawText(
            QPointF(from, chart().top() + (isOpen() ? -3 : 1) + fontMetrics().ascent()), name);
    };
    write(track().left() + stepWidth(), turn, theme().forward,
          walk()->joint().mode == Mode::Reverse ? tr("forward pass")
                                                : tr("forward pass, with derivatives"));
    write(turn, track().right(), theme().backward, tr("backward pass"));
}

void TimelineBar::paintLegend(QPainter& painter) const {
    const bool reverse = walk()->joint().mode == Mode::Reverse;
    std::vector<std::pair<QString, QColor>> entries{
        {tr("inputs"), theme().pinned},
        {tr("computed values"), theme().activations},
        {reverse ? tr("gradients") : tr("tangents"), theme().gradients},
        {tr("only during the step"), workspaceColour()}};
    if (!m_marks.empty())
        entries.emplace_back(tr("recomputation"), theme().recompute);
    if (m_plan && m_plan->strategy != CheckpointingStrategy::None)
        entries.emplace_back(tr("peak if all is stored"), QColor());
    const QFontMetrics metrics = fontMetrics();
    const int reserved = metrics.horizontalAdvance(summary() + widestBytes) + chartButtonSide;
    QRectF box(timelineMargin, 0, width() - 2 * timelineMargin - reserved, metrics.height() + 14);
    for (const auto& [name, colour] : entries) {
        if (metrics.horizontalAdvance(name) + 14 > box.width())
            break;
        const QRectF swatch(box.left(), box.center().y() - 4, 9, 9);
        if (colour.isValid())
            painter.fillRect(swatch, colour);
        else
            for (const int dash : {0, 5})
                painter.fillRect(swatch.adjusted(dash, 4, dash - 5, -4), theme().mutedText);
        painter.drawText(box.adjusted(14, 0, 0, 0), Qt::AlignVCenter, name);
        box.setLeft(box.left() + metrics.horizontalAdvance(name) + 28);
    }
}

void TimelineBar::paintCursor(QPainter& painter) const {
    const double x = positionOf(debugger().cursor().step);
    const double future = x + stepWidth() / 2;
    painter.fillRect(QRectF(QPointF(future, track().top()), QPointF(track().right(), height())),
                     withAlpha(theme().window, 0.62));
    if (isOpen())
        painter.fillRect(QRectF(QPointF(x - 0.5, chart().top() + fontMetrics().height()),
                                QPointF(x + 0.5, track().top())),
                         theme().text);
    painter.setRenderHint(QPainter::Antialiasing);
    const double y = track().center().y();
    painter.setPen(QPen(theme().accent, 1.5));
    painter.setBrush(theme().base);
    if (const NodeId node = debugger().selection(); node && m_plan)
        for (const std::uint32_t step : walk()->timeline().stepsOf(node))
            painter.drawEllipse(QPointF(positionOf(step), y), 3.5, 3.5);
    painter.setPen(QPen(theme().text, 1.2));
    painter.setBrush(theme().cursor);
    painter.drawEllipse(QPointF(x, y), 5, 5);
}

} // namespace tapewalk::ui
