#include "ui/panels/checkpointing/schedule_chart.h"

#include "engine/session/recompute_map.h"
#include "engine/tensor/number_text.h"
#include "ui/document/wording.h"
#include "ui/panels/controls.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QMouseEvent>
#include <QPainter>
#include <QVBoxLayout>

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {
namespace {

/// Fills the union of some stretches of one horizontal band, so that no pixel is painted twice.
void fillStretches(QPainter& painter, std::vector<std::pair<double, double>>& stretches, double top,
                   double height, const QColor& colour) {
    std::ranges::sort(stretches);
    for (std::size_t i = 0; i < stretches.size();) {
        auto [left, right] = stretches[i];
        for (; i < stretches.size() && stretches[i].first <= right + 0.5; ++i)
            right = std::max(right, stretches[i].second);
        painter.fillRect(QRectF(left, top, right - left, height), colour);
    }
    stretches.clear();
}

QColor lifetimeColour(bool recomputed) {
    return theme().tint(recomputed ? theme().recompute : theme().forward, 0.36);
}

} // namespace

ScheduleChart::ScheduleChart(Debugger& debugger) : StepChart(tr("Schedule"), debugger) {}

void ScheduleChart::adopt(bool sameGraph) {
    if (sameGraph)
        return;
    m_origin = {};
    m_extent = 1;
    m_rows = forwardValues(*walk().problem());
}

ChartScale ScheduleChart::stepScale(const QRectF& plot) const {
    const auto count = static_cast<double>(walk().timeline().events().size());
    return {m_origin.x() * count - 0.5, (m_origin.x() + m_extent) * count - 0.5, plot.left(),
            plot.right()};
}

ChartScale ScheduleChart::rowScale(const QRectF& plot) const {
    const auto count = static_cast<double>(m_rows.size());
    return {m_origin.y() * count - 0.5, (m_origin.y() + m_extent) * count - 0.5, plot.bottom(),
            plot.top()};
}

std::pair<int, int> ScheduleChart::visibleRows(const ChartScale& rows) const {
    return {std::max(0, static_cast<int>(std::ceil(rows.low))),
            std::min(static_cast<int>(m_rows.size()), static_cast<int>(std::floor(rows.high)) + 1)};
}

int ScheduleChart::rowOf(NodeId node) const {
    const std::optional<std::size_t> row = positionAmong(m_rows, walk().workload(), node);
    return row ? static_cast<int>(*row) : -1;
}

int ScheduleChart::rowAt(double y) const {
    const ChartScale rows = rowScale(plotArea(size()));
    const int row = qRound(rows.valueAt(y));
    const auto [first, end] = visibleRows(rows);
    return row >= first && row < end ? row : -1;
}

double ScheduleChart::yOf(NodeId node) const {
    return rowScale(plotArea(size()))(rowOf(node));
}

void ScheduleChart::paintBody(QPainter& painter, const QSizeF& size) const {
    const QRectF plot = plotArea(size);
    paintSegments(painter, plot);
    paintRowLabels(painter, plot);
    paintBottomAxis(painter, plot, stepScale(plot), ChartTicks::wholeNumbers(), tr("step"));
    paintLifetimes(painter, plot, false);
    paintLifetimes(painter, plot, true);
    paintSteps(painter, plot);

    paintLegend(painter, size, legend());
}

ChartLegend ScheduleChart::legend() const {
    using enum ChartKey::Mark;
    std::vector<ChartKey> keys{{tr("forward"), theme().forward, Dot},
                               {tr("recompute"), theme().recompute, Area},
                               {tr("backward"), theme().backward, Diamond},
                               {tr("in memory"), {lifetimeColour(false), 5}, Line},
                               {tr("in memory again"), {lifetimeColour(true), 5}, Line}};
    if (!walk().plan().segments.empty())
        keys.push_back({tr("every other segment"), theme().grid, Area});
    return {accessibleName(), keys};
}

void ScheduleChart::paintSegments(QPainter& painter, const QRectF& plot) const {
    const std::vector<std::int32_t>& segments = walk().plan().segments;
    const ChartScale rows = rowScale(plot);
    const auto [first, end] = visibleRows(rows);
    for (int row = first; row < end && !segments.empty();) {
        const std::int32_t segment = segments[m_rows[row].index()];
        const double bottom = rows(row - 0.5);
        while (row < end && segments[m_rows[row].index()] == segment)
            ++row;
        const QRectF band(QPointF(plot.left(), rows(row - 0.5)), QPointF(plot.right(), bottom));
        if (segment % 2 == 0 && band.height() >= 2)
            painter.fillRect(band & plot, withAlpha(theme().grid, 0.6));
    }
}

void ScheduleChart::paintRowLabels(QPainter& painter, const QRectF& plot) const {
    const ChartScale rows = rowScale(plot);
    const QFontMetricsF metrics(labelFont());
    const auto [first, end] = visibleRows(rows);
    const int stride =
        std::max(1, static_cast<int>(std::ceil((metrics.height() - 2) / -rows.unit())));
    painter.setPen(theme().mutedText);
    QString last;
    for (int row = first; row < end; row += stride) {
        // Where most rows go unnamed, the outermost call says more than a name within it.
        const QString path = qs(walk().names().path(nodeOf(row)));
        const QString name = stride > 2 && path.contains('/') ? path.section('/', 0, 0)
                                                              : Wording::label(walk(), nodeOf(row));
        if (std::exchange(last, name) == name && stride > 2)
            continue;
        const QRectF box(4, rows(row) - 12, plot.left() - 10, 24);
        painter.drawText(box, Qt::AlignRight | Qt::AlignVCenter,
                         metrics.elidedText(name, Qt::ElideMiddle, box.width()));
    }
}

void ScheduleChart::paintLifetimes(QPainter& painter, const QRectF& plot, bool recomputed) const {
    const ChartScale steps = stepScale(plot);
    const ChartScale rows = rowScale(plot);
    const double pitch = -rows.unit();
    const double thickness = pitch >= 3 ? std::min(pitch * 0.55, 7.0) : std::max(pitch, 1.0);
    // Rows that share a pixel are painted as one.
    const auto middleOf = [&](int row) {
        return pitch >= 1 ? rows(row) : std::floor(rows(row)) + 0.5;
    };
    const auto [first, end] = visibleRows(rows);
    std::vector<std::pair<double, double>> stretches;
    for (int row = first; row < end; ++row) {
        const auto all = walk().timeline().lifetimes(nodeOf(row));
        for (const Timeline::Lifetime& life : recomputed ? all.subspan(1) : all.first(1)) {
            const double left = std::max(steps(life.run), plot.left());
            const double right = std::min(steps(life.free), plot.right());
            if (left < right)
                stretches.emplace_back(left, right);
        }
        if (row + 1 == end || middleOf(row + 1) != middleOf(row))
            fillStretches(painter, stretches, middleOf(row) - thickness / 2, thickness,
                          lifetimeColour(recomputed));
    }
}

void ScheduleChart::paintSteps(QPainter& painter, const QRectF& plot) const {
    const ChartScale steps = stepScale(plot);
    const ChartScale rows = rowScale(plot);
    const double radius = std::clamp(std::min(steps.unit(), -rows.unit()) * 0.48, 1.1, 4.2);
    const std::vector<Event>& events = walk().timeline().events();
    const auto end = std::min(events.size(), static_cast<std::size_t>(steps.high + 1));
    // Steps come from left to right, so a pixel has been marked if its line was, in this column.
    std::vector<int> markedColumn(3 * (static_cast<std::size_t>(plot.bottom()) + 2), -1);
    for (auto step = static_cast<std::size_t>(std::max(0.0, std::ceil(steps.low))); step < end;
         ++step) {
        const Event& event = events[step];
        const int row = event.kind == Event::Kind::Seed ? -1 : rowOf(event.node);
        if (row < 0 || row < rows.low || row > rows.high)
            continue;
        const QPointF centre(steps(static_cast<double>(step)), rows(row));
        const int kind = event.kind == Event::Kind::Forward     ? 0
                         : event.kind == Event::Kind::Recompute ? 1
                                                                : 2;
        const auto column = static_cast<int>(centre.x());
        if (std::exchange(markedColumn[3 * static_cast<std::size_t>(centre.y()) + kind], column) ==
            column)
            continue;
        constexpr ChartKey::Mark marks[] = {ChartKey::Mark::Dot, ChartKey::Mark::Area,
                                            ChartKey::Mark::Diamond};
        paintMark(painter, marks[kind], centre, kind == 1 ? radius * 0.9 : radius,
                  theme().of(event.kind));
    }
}

void ScheduleChart::paintOverlay(QPainter& painter, const QSizeF& size) const {
    const QRectF plot = plotArea(size);
    const ChartScale rows = rowScale(plot);
    if (const int row = rowOf(shownNode()); row >= 0 && row >= rows.low && row <= rows.high) {
        const double height = std::clamp(-rows.unit(), 3.0, 18.0);
        painter.fillRect(QRectF(plot.left(), rows(row) - height / 2, plot.width(), height),
                         withAlpha(theme().accent, 0.16));
    }
    StepChart::paintOverlay(painter, size);
}

QString ScheduleChart::tipAt(const QPointF& point) const {
    QString tip = stepTitle(stepAt(point.x()));
    if (const int row = rowAt(point.y()); row >= 0) {
        const NodeId node = nodeOf(row);
        tip += tr("\n%1 (%2) is then %3")
                   .arg(qs(walk().names().path(node)),
                        qs(formatBytes(walk().workload()[m_rows[row]].bytes)),
                        Wording::status(walk().timeline().state(node, {stepAt(point.x())})));
    }
    return tip + tr("\nThe wheel zooms, and a double click shows all.");
}

void ScheduleChart::mousePressEvent(QMouseEvent* event) {
    if (!isLive() || event->button() != Qt::LeftButton)
        return;
    if (event->position().x() >= plotArea(size()).left())
        StepChart::mousePressEvent(event);
    m_revealed = debugger().cursor().step;
    if (const int row = rowAt(event->position().y()); row >= 0)
        debugger().select(nodeOf(row));
}

void ScheduleChart::mouseDoubleClickEvent(QMouseEvent*) {
    moveView({}, 1);
}

void ScheduleChart::wheelEvent(QWheelEvent* event) {
    if (!hasPicture())
        return;
    const QRectF plot = plotArea(size());
    const QPointF share((event->position().x() - plot.left()) / plot.width(),
                        (plot.bottom() - event->position().y()) / plot.height());
    const double least = std::min(1.0, 8 / static_cast<double>(m_rows.size() + 1));
    const double extent =
        std::clamp(m_extent * std::exp2(-event->angleDelta().y() / 240.0), least, 1.0);
    moveView(m_origin + share * (m_extent - extent), extent);
}

void ScheduleChart::revealCursor() {
    if (std::exchange(m_revealed, shownStep()) == shownStep() || m_extent == 1 || !hasPicture())
        return;
    QPointF origin = m_origin;
    const auto reveal = [this](double& from, double index, std::size_t count) {
        const double at = (index + 0.5) / static_cast<double>(count);
        if (at < from || at > from + m_extent)
            from = at - m_extent / 2;
    };
    const std::vector<Event>& events = walk().timeline().events();
    reveal(origin.rx(), static_cast<double>(shownStep()), events.size());
    if (const int row = rowOf(events[shownStep()].node); row >= 0)
        reveal(origin.ry(), row, m_rows.size());
    if (origin != m_origin)
        moveView(origin, m_extent);
}

void ScheduleChart::moveView(const QPointF& origin, double extent) {
    m_origin = {std::clamp(origin.x(), 0.0, 1 - extent), std::clamp(origin.y(), 0.0, 1 - extent)};
    m_extent = extent;
    redraw();
}

SchedulePanel::SchedulePanel(Workbench& workbench)
    : Panel(workbench, Change::Values | Change::Cursor | Change::Selection),
      m_chart(new ScheduleChart(workbench.debugger)) {
    panelColumn(this)->addWidget(m_chart);
}

void SchedulePanel::refresh(Changes) {
    m_chart->follow();
    m_chart->revealCursor();
}

} // namespace tapewalk::ui
