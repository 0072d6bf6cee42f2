#include "ui/panels/checkpointing/comparison_charts.h"

#include "engine/tensor/number_text.h"
#include "ui/panels/checkpointing/plan_edits.h"
#include "ui/panels/controls.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QMouseEvent>
#include <QPainter>
#include <QVBoxLayout>

#include <algorithm>

namespace tapewalk::ui {
namespace {

/// A place beside `point`, within `bounds`, that covers as little of `taken` as it can.
QRectF labelBeside(const QPointF& point, const QSizeF& size, const QRectF& bounds,
                   const std::vector<QRectF>& taken) {
    const double left = -size.width() - 7;
    const double up = -size.height() - 3;
    const QPointF offsets[] = {
        {7, up + 3}, {7, -size.height() / 2}, {left, up + 3}, {7, 0},
        {left, 0},   {left / 2, up - 3},      {7, 1.9 * up},  {left, 1.9 * up}};
    const auto area = [](const QRectF& box) { return box.width() * box.height(); };
    const auto covered = [&](const QPointF& offset) {
        const QRectF box(point + offset, size);
        double total = 2 * (area(box) - area(box & bounds));
        for (const QRectF& other : taken)
            total += area(box & other);
        return qRound(total);
    };
    return {point + std::ranges::min(offsets, {}, covered), size};
}

} // namespace

CurvesChart::CurvesChart() : Chart(tr("Memory under each strategy")) {}

void CurvesChart::setResults(Lab::Results results, CheckpointingStrategy current, double turn) {
    m_results = std::move(results);
    m_current = current;
    m_turn = turn;
    redraw();
}

void CurvesChart::paintBody(QPainter& painter, const QSizeF& size) const {
    const QRectF plot = plotArea(size);
    const auto most = static_cast<double>(
        std::ranges::max_element(m_results.entries, {}, &Lab::Entry::peakBytes)->peakBytes);
    const std::vector<Index>& plain = m_results.entries.front().curve;
    const double least = plain.empty() ? 0 : static_cast<double>(std::ranges::min(plain));
    // Under a large model's weights, curves that began at zero would all be flat.
    const double low = std::max(0.0, least - (most - least) / 10);
    const ChartScale bytes{low, most + (most - low) / 25, plot.bottom(), plot.top()};
    paintLeftAxis(painter, plot, bytes, ChartTicks::bytes());

    const double turn = std::round(plot.left() + m_turn * plot.width());
    painter.fillRect(QRectF(plot.left(), plot.bottom(), plot.width(), 1), theme().border);
    painter.fillRect(QRectF(turn, plot.top(), 1, plot.height() + 4), theme().border);
    painter.setPen(theme().mutedText);
    const double below = plot.bottom() + 4;
    painter.drawText(QRectF(0, below, turn - 6, 30), Qt::AlignRight, tr("forward"));
    if (m_turn < 1)
        painter.drawText(QRectF(turn + 6, below, size.width(), 30), Qt::AlignLeft, tr("backward"));

    const auto paintCurve = [&](const Lab::Entry& entry, const QPen& pen) {
        const ChartScale time{-0.5, static_cast<double>(entry.curve.size()) - 0.5, plot.left(),
                              plot.right()};
        painter.setPen(pen);
        QPolygonF line;
        for (std::size_t i = 0; i < entry.curve.size(); ++i)
            line << QPointF(time(static_cast<double>(i)),
                            bytes(std::max(low, static_cast<double>(entry.curve[i]))));
        painter.drawPolyline(line);
    };
    for (const Lab::Entry& entry : m_results.entries) {
        QPen pen = strategyPen(entry.strategy, entry.strategy == m_current ? 2.4 : 1.2);
        pen.setColor(withAlpha(pen.color(), 0.75));
        if (entry.strategy != m_current)
            paintCurve(entry, pen);
    }
    paintCurve(m_results.of(m_current), QPen(strategyPen(m_current).color(), 2.2, Qt::SolidLine,
                                             Qt::FlatCap, Qt::BevelJoin));
    paintLegend(painter, size, legend());
}

ChartLegend CurvesChart::legend() const {
    ChartLegend made{tr("Memory")};
    made.keys.reserve(m_results.entries.size());
    for (const Lab::Entry& entry : m_results.entries)
        made.keys.push_back({qs(toString(entry.strategy)),
                             strategyPen(entry.strategy, entry.strategy == m_current ? 2.4 : 1.2),
                             ChartKey::Mark::Line});
    return made;
}

TradeOffChart::TradeOffChart() : Chart(tr("Extra work against peak memory")) {
    setCursor(Qt::PointingHandCursor);
}

void TradeOffChart::setResults(Lab::Results results, CheckpointingStrategy current,
                               std::vector<FrontierPoint> frontier) {
    m_results = std::move(results);
    std::erase_if(m_results.entries,
                  [](const Lab::Entry& entry) { return !entry.error.isEmpty(); });
    m_current = current;
    m_frontier = std::move(frontier);
    redraw();
}

QPointF TradeOffChart::Axes::operator()(Index peakBytes, Index flops) const {
    return {bytes(static_cast<double>(peakBytes)),
            std::max(plot.top(), percent(static_cast<double>(flops) * percentPerFlop))};
}

TradeOffChart::Axes TradeOffChart::axesFor(const QSizeF& size) const {
    const auto [leanest, fullest] =
        std::ranges::minmax_element(m_results.entries, {}, &Lab::Entry::peakBytes);
    Index least = leanest->peakBytes;
    Index flops = std::ranges::max_element(m_results.entries, {}, &Lab::Entry::recomputeFlops)
                      ->recomputeFlops;
    if (!m_frontier.empty()) {
        least = std::min(least, m_frontier.front().peakBytes);
        // The frontier's lean end can be quadratic, and would flatten all the rest.
        flops = std::max(flops,
                         std::min(m_frontier.front().recomputeFlops, 2 * m_results.forwardFlops));
    }
    const QRectF plot = plotArea(size);
    const double margin = std::max(static_cast<double>(fullest->peakBytes - least) / 16, 1.0);
    const double perFlop = 100 / static_cast<double>(std::max<Index>(m_results.forwardFlops, 1));
    const double top = flops == 0 ? 100 : 1.15 * perFlop * static_cast<double>(flops);
    return {plot,
            {std::max(0.0, static_cast<double>(least) - margin),
             static_cast<double>(fullest->peakBytes) + margin, plot.left(), plot.right()},
            {0, top, plot.bottom(), plot.top()},
            perFlop};
}

QPointF TradeOffChart::pointOf(CheckpointingStrategy strategy) const {
    const Lab::Entry& entry = m_results.of(strategy);
    return axesFor(size())(entry.peakBytes, entry.recomputeFlops);
}

void TradeOffChart::paintBody(QPainter& painter, const QSizeF& size) const {
    const Axes axes = axesFor(size);
    paintLeftAxis(painter, axes.plot, axes.percent,
                  {[](double value) { return qs(formatNumber(value, 6)) + '%'; }});
    paintFrontier(painter, axes);
    paintBottomAxis(painter, axes.plot, axes.bytes, ChartTicks::bytes(), tr("peak"));
    paintStrategies(painter, axes);
    paintLegend(painter, size, legend());
}

ChartLegend TradeOffChart::legend() const {
    return {tr("Extra work"),
            {{m_frontier.empty() ? tr("searching…") : tr("best found"),
              strategyPen(CheckpointingStrategy::Auto), ChartKey::Mark::Line},
             {tr("impossible"), theme().tint(theme().text, 0.12)}}};
}

/// Both are staircases. A plan serves every larger budget, and a bound holds for every smaller one.
void TradeOffChart::paintFrontier(QPainter& painter, const Axes& axes) const {
    if (m_frontier.empty())
        return;
    QPolygonF bound{axes.plot.bottomLeft()};
    QPolygonF found;
    for (const FrontierPoint& point : m_frontier) {
        const QPointF corner = axes(point.budgetBytes, point.lowerBoundFlops);
        bound << QPointF(bound.back().x(), corner.y()) << corner;
        const QPointF plan = axes(point.peakBytes, point.recomputeFlops);
        if (!found.empty() && found.back().y() > axes.plot.top())
            found << QPointF(plan.x(), found.back().y());
        else
            found = {QPointF(plan.x(), found.empty() ? plan.y() : axes.plot.top())};
        found << plan;
    }
    painter.setPen(Qt::NoPen);
    painter.setBrush(withAlpha(theme().text, 0.12));
    painter.drawPolygon(bound);
    painter.setBrush(Qt::NoBrush);
    painter.setPen(strategyPen(CheckpointingStrategy::Auto));
    painter.drawPolyline(found);
}

void TradeOffChart::paintStrategies(QPainter& painter, const Axes& axes) const {
    struct Label {
        QPointF point;
        QString text;
        QColor colour;
    };
    std::vector<Label> labels;
    std::vector<QRectF> taken;
    for (const Lab::Entry& entry : m_results.entries) {
        const QPointF point = axes(entry.peakBytes, entry.recomputeFlops);
        const QColor colour = strategyPen(entry.strategy).color();
        const auto same = std::ranges::find_if(
            labels, [&](const Label& label) { return QLineF(label.point, point).length() < 3; });
        if (same != labels.end()) {
            same->text += ", " + qs(toString(entry.strategy));
            same->colour = theme().text;
        } else {
            labels.push_back({point, qs(toString(entry.strategy)), colour});
        }
        taken.emplace_back(point - QPointF(5, 5), QSizeF(10, 10));
        paintMark(painter, ChartKey::Mark::Dot, point, 5.5, theme().base);
        paintMark(painter, ChartKey::Mark::Dot, point, 4, colour);
        if (entry.strategy == m_current) {
            painter.setPen(QPen(colour, 1.5));
            painter.drawEllipse(point, 7, 7);
        }
    }
    for (const Label& label : labels) {
        const QSizeF size = calloutBox(label.text).size();
        taken.push_back(labelBeside(label.point, size, axes.plot.adjusted(0, -8, 12, 0), taken));
        paintCallout(painter, taken.back(), label.text, label.colour);
    }
}

const Lab::Entry* TradeOffChart::entryAt(const QPointF& point) const {
    const auto distance = [&](const Lab::Entry& entry) {
        return QLineF(pointOf(entry.strategy), point).length();
    };
    const Lab::Entry& nearest = *std::ranges::min_element(m_results.entries, {}, distance);
    return distance(nearest) < 9 ? &nearest : nullptr;
}

QString TradeOffChart::tipAt(const QPointF& point) const {
    const Lab::Entry* entry = entryAt(point);
    if (!entry)
        return tr("Click to let the strategy auto use this much memory.");
    return tr("%1 peaks at %2, and recomputes %3 of the forward pass.")
        .arg(qs(toString(entry->strategy)), qs(formatBytes(entry->peakBytes)),
             shareText(entry->recomputeFlops, m_results.forwardFlops));
}

void TradeOffChart::mousePressEvent(QMouseEvent* event) {
    if (!hasPicture() || event->button() != Qt::LeftButton)
        return;
    const Axes axes = axesFor(size());
    if (const Lab::Entry* entry = entryAt(event->position())) {
        Q_EMIT strategyClicked(entry->strategy);
    } else if (!m_frontier.empty() && axes.plot.contains(event->position())) {
        Q_EMIT budgetClicked(
            std::clamp(static_cast<Index>(axes.bytes.valueAt(event->position().x())),
                       m_frontier.front().budgetBytes, m_frontier.back().budgetBytes));
    }
}

ComparisonPanel::ComparisonPanel(Workbench& workbench)
    : Panel(workbench, Change::Values), m_curves(new CurvesChart), m_tradeOff(new TradeOffChart) {
    QVBoxLayout* column = panelColumn(this);
    column->addWidget(m_curves, 1);
    column->addWidget(m_tradeOff, 1);
    const auto catchUp = [this] { invalidate(Change::Values); };
    connect(&Lab::of(workbench), &Lab::changed, this, catchUp);
    connect(&pipeline(), &Pipeline::errorChanged, this, catchUp);
    connect(m_tradeOff, &TradeOffChart::strategyClicked, this,
            [&workbench](CheckpointingStrategy strategy) { chooseStrategy(workbench, strategy); });
    connect(m_tradeOff, &TradeOffChart::budgetClicked, this, [&workbench](Index bytes) {
        chooseBudget(workbench, CheckpointingStrategy::Auto, Budget{static_cast<double>(bytes)});
    });
}

void ComparisonPanel::refresh(Changes) {
    Lab& lab = Lab::of(workbench());
    QString placeholder = labPlaceholder(debugger());
    if (placeholder.isEmpty() && !lab.results())
        placeholder = tr("Planning with every strategy…");
    m_curves->setPlaceholder(placeholder);
    m_tradeOff->setPlaceholder(placeholder);
    if (!placeholder.isEmpty())
        return;
    const Workload& workload = walk()->workload();
    const CheckpointingStrategy current = walk()->plan().strategy;
    m_curves->setResults(*lab.results(), current,
                         static_cast<double>(workload.forwardCount) /
                             static_cast<double>(std::max<std::size_t>(workload.tasks.size(), 1)));
    m_tradeOff->setResults(*lab.results(), current,
                           lab.frontier().value_or(std::vector<FrontierPoint>()));
}

} // namespace tapewalk::ui
