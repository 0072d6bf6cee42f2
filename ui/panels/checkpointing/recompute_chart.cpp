#include "ui/panels/checkpointing/recompute_chart.h"

#include "ui/theme/text.h"

#include <QKeyEvent>
#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <utility>

namespace tapewalk::ui {
namespace {

bool isKeyOfMap(const QKeyEvent& event) {
    constexpr Qt::Key keys[] = {Qt::Key_Up,     Qt::Key_Down,  Qt::Key_Left, Qt::Key_Right,
                                Qt::Key_Return, Qt::Key_Enter, Qt::Key_Plus, Qt::Key_Minus};
    return !(event.modifiers() & (Qt::ControlModifier | Qt::AltModifier)) &&
           std::ranges::count(keys, event.key()) > 0;
}

} // namespace

RecomputeChart::RecomputeChart() : Chart(tr("Recompute map")) {
    setMouseTracking(true);
    // After a click, the arrow keys still step.
    setFocusPolicy(Qt::TabFocus);
}

void RecomputeChart::setSubject(RecomputeFigure::Subject subject) {
    if (subject.results.map != m_subject.results.map)
        release();
    m_subject = std::move(subject);
    layOut();
}

void RecomputeChart::layOut() {
    if (!m_subject.walk)
        return;
    m_figure = RecomputeFigure(m_subject, font(), size());
    if (m_pointed && m_pointed->column >= m_figure.columns().columns.size())
        m_pointed->column.reset();
    redraw();
}

void RecomputeChart::setCurrent(NodeId node) {
    m_current = m_subject.results.map->positionOf(m_subject.walk->workload(), node);
    update();
}

void RecomputeChart::paintBody(QPainter& painter, const QSizeF&) const {
    m_figure.paint(painter);
}

void RecomputeChart::paintOverlay(QPainter& painter, const QSizeF&) const {
    const auto outline = [&](const QRectF& rect, const QColor& colour, double width) {
        painter.setPen(QPen(colour, width));
        painter.setBrush(Qt::NoBrush);
        painter.drawRoundedRect(rect, 3, 3);
    };
    const auto around = [&](std::size_t row, std::size_t column) {
        const QRectF cell = m_figure.cell(row, column);
        const double spare = std::max(-1.0, (cell.width() - 2 * m_figure.em()) / 2);
        return cell.adjusted(spare, -1, -spare, 1);
    };
    for (std::size_t row = 0; m_current && row < m_figure.rows().size(); ++row)
        if (m_subject.results.entries[row].error.isEmpty())
            outline(around(row, m_figure.columns().holding(*m_current)), theme().cursor, 1.5);
    if (!m_pointed)
        return;
    outline(m_figure.rows()[m_pointed->row].rect.adjusted(1.5, 1, -1.5, -0.5), theme().accent, 1);
    if (m_pointed->column)
        outline(around(m_pointed->row, *m_pointed->column), theme().accent, 2);
}

std::optional<RecomputeChart::Place> RecomputeChart::placeAt(QPointF point) const {
    const MapColumns& across = m_figure.columns();
    for (std::size_t row = 0; hasPicture() && row < m_figure.rows().size(); ++row) {
        const RecomputeFigure::Row& shown = m_figure.rows()[row];
        if (!shown.rect.contains(point))
            continue;
        const bool onCells = !across.columns.empty() && point.x() <= across.columns.back().right &&
                             shown.cells.adjusted(0, -2, 0, 4).contains(point);
        return Place{row, onCells ? std::optional(across.nearest(point.x())) : std::nullopt};
    }
    return std::nullopt;
}

const RecomputeFigure::Heading* RecomputeChart::headingAt(QPointF point) const {
    for (const RecomputeFigure::Heading& heading : m_figure.headings())
        if (hasPicture() && heading.rect.contains(point))
            return &heading;
    return nullptr;
}

void RecomputeChart::point(std::optional<Place> place) {
    const std::optional<Place> before = std::exchange(m_pointed, place);
    if (before == place)
        return;
    setAccessibleDescription(place ? describe(*place) : QString());
    update();
    if (!before || !place || before->row != place->row)
        Q_EMIT previewed(place ? m_subject.results.map->recomputedBy(place->row)
                               : std::vector<NodeId>());
}

void RecomputeChart::choose(const Place& place) {
    const NodeId node =
        place.column
            ? m_subject.results.map->values()[m_figure.columns().columns[*place.column].begin]
            : NodeId();
    Q_EMIT chosen(m_subject.results.entries[place.row].strategy, node);
}

void RecomputeChart::fold(const Place& place, bool folded) {
    if (!place.column)
        return;
    const ValueBand& band = m_subject.bandAt(m_figure.columns().columns[*place.column].begin);
    if (const GroupId group = folded ? band.open : band.folded)
        Q_EMIT foldRequested(group, folded);
}

QString RecomputeChart::describe(const Place& place) const {
    const Lab::Entry& entry = m_subject.results.entries[place.row];
    const RecomputeMap& map = *m_subject.results.map;
    const QString strategy = qs(toString(entry.strategy));
    if (!entry.error.isEmpty())
        return tr("%1 has no plan: %2.").arg(strategy, entry.error);
    if (!place.column)
        return qs(tapewalk::describe(entry.strategy));
    const MapColumns::Column& column = m_figure.columns().columns[*place.column];
    const RecomputeMap::Tally tally = map.tally(place.row, column.begin, column.end);
    const QString counts =
        tr("Of these %1 values, %2 stores %3 and recomputes %4.")
            .arg(QString::number(column.end - column.begin), strategy,
                 QString::number(tally.stored), QString::number(tally.recomputed));
    const auto pathAt = [&](std::size_t at) {
        return qs(m_subject.walk->names().path(map.values()[at]));
    };
    if (column.end > column.begin + 1)
        return tr("From %1 to %2.\n%3").arg(pathAt(column.begin), pathAt(column.end - 1), counts);
    const QString sentence =
        tally.stored > 0    ? tr("%1 stores %2.")
        : tally.reruns == 0 ? tr("Under %1, the backward pass does not need %2, so it is freed.")
        : tally.reruns == 1 ? tr("%1 frees %2, and recomputes it once.")
                            : tr("%1 frees %2, and recomputes it %n times.", nullptr,
                                 static_cast<int>(tally.reruns));
    return sentence.arg(strategy, pathAt(column.begin));
}

QString RecomputeChart::tipAt(const QPointF& point) const {
    if (const RecomputeFigure::Heading* heading = headingAt(point))
        return heading->folded ? tr("Click to open this group, here and on the graph.")
                               : tr("Click to fold this group, here and on the graph.");
    const std::optional<Place> place = placeAt(point);
    return place ? describe(*place) : QString();
}

bool RecomputeChart::event(QEvent* event) {
    switch (event->type()) {
    case QEvent::Resize:
    case QEvent::FontChange:
    case QEvent::PaletteChange:
        layOut();
        break;
    case QEvent::Leave:
    case QEvent::FocusOut:
    case QEvent::Hide:
        release();
        break;
    case QEvent::ShortcutOverride:
        if (m_pointed && isKeyOfMap(*static_cast<QKeyEvent*>(event))) {
            event->accept();
            return true;
        }
        break;
    default:
        break;
    }
    return Chart::event(event);
}

void RecomputeChart::mouseMoveEvent(QMouseEvent* event) {
    point(placeAt(event->position()));
    setCursor(m_pointed || headingAt(event->position()) ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

void RecomputeChart::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton)
        return;
    if (const RecomputeFigure::Heading* heading = headingAt(event->position()))
        Q_EMIT foldRequested(heading->group, !heading->folded);
    else if (const std::optional<Place> place = placeAt(event->position()))
        choose(*place);
}

/// Up or Down enters the map, and until then Left and Right step through the walk.
void RecomputeChart::keyPressEvent(QKeyEvent* event) {
    if (!hasPicture() || !isKeyOfMap(*event))
        return Chart::keyPressEvent(event);
    if (!m_pointed)
        return point(Place{});
    Place place = *m_pointed;
    const std::size_t rows = m_figure.rows().size();
    const std::size_t columns = m_figure.columns().columns.size();
    switch (event->key()) {
    case Qt::Key_Up:
        if (place.row == 0)
            return release();
        --place.row;
        break;
    case Qt::Key_Down:
        place.row = std::min(place.row + 1, rows - 1);
        break;
    case Qt::Key_Left:
        place.column =
            place.column.value_or(0) > 0 ? std::optional(*place.column - 1) : std::nullopt;
        break;
    case Qt::Key_Right:
        if (columns > 0)
            place.column = place.column ? std::min(*place.column + 1, columns - 1) : 0;
        break;
    case Qt::Key_Plus:
    case Qt::Key_Minus:
        return fold(place, event->key() == Qt::Key_Minus);
    default:
        return choose(place);
    }
    point(place);
}

} // namespace tapewalk::ui
