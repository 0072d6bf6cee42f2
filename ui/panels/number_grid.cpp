#include "ui/panels/number_grid.h"

#include "ui/document/wording.h"
#include "ui/theme/number_fitting.h"
#include "ui/theme/theme.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {
namespace {

std::optional<NumberGrid::Cell> gridMoveOf(int key) {
    switch (key) {
    case Qt::Key_Left:
        return {{0, -1}};
    case Qt::Key_Right:
        return {{0, 1}};
    case Qt::Key_Up:
        return {{-1, 0}};
    case Qt::Key_Down:
        return {{1, 0}};
    default:
        return {};
    }
}

void scrollToInclude(QScrollBar& bar, Index position) {
    if (position >= 0)
        bar.setValue(static_cast<int>(
            std::clamp<Index>(bar.value(), position - bar.pageStep() + 1, position)));
}

} // namespace

NumberGrid::NumberGrid(const QString& name) {
    setAccessibleName(name);
    setFrameShape(NoFrame);
    // A click leaves the arrow keys to the walk; Tab brings them here.
    setFocusPolicy(Qt::TabFocus);
}

void NumberGrid::setContent(Content content) {
    m_content = std::move(content);
    for (auto* name : {&m_content.rowName, &m_content.columnName})
        if (!*name)
            *name = [](Index position) { return QString::number(position); };
    const auto widthFor = [this](const auto& name, Index count, int least) {
        for (const Index position : {Index{0}, count / 2, count - 1})
            if (count > 0)
                least = std::max(
                    least, std::min(fontMetrics().horizontalAdvance(name(position)) + 16, 150));
        return least;
    };
    m_nameWidth = widthFor(m_content.rowName, m_content.rows, 28);
    m_cellWidth = widthFor(m_content.columnName, m_content.columns,
                           fontMetrics().horizontalAdvance("-0.0008888") + 8);
    fitScrollBars();
    viewport()->update();
}

void NumberGrid::setCurrent(std::optional<Cell> cell) {
    if (std::exchange(m_current, cell) != cell && cell) {
        scrollToInclude(*verticalScrollBar(), cell->first);
        scrollToInclude(*horizontalScrollBar(), cell->second);
    }
    viewport()->update();
}

QRect NumberGrid::cellRect(Index row, Index column) const {
    const auto offset = [](Index position, const QScrollBar* bar) {
        return static_cast<int>(std::clamp<Index>(position - bar->value(), -1000, 1000));
    };
    const QSize size = cellSize();
    return {QPoint(m_nameWidth + offset(column, horizontalScrollBar()) * size.width(),
                   (offset(row, verticalScrollBar()) + 1) * size.height()),
            size};
}

bool NumberGrid::event(QEvent* event) {
    if (event->type() == QEvent::ShortcutOverride &&
        gridMoveOf(static_cast<QKeyEvent*>(event)->key())) {
        event->accept();
        return true;
    }
    return QAbstractScrollArea::event(event);
}

void NumberGrid::paintEvent(QPaintEvent*) {
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), theme().base);
    const Index top = verticalScrollBar()->value();
    const Index left = horizontalScrollBar()->value();
    const Index bottom = std::min(m_content.rows, top + span().height() + 1);
    // Whole columns only, since part of a number reads as another number.
    const Index right = std::min(m_content.columns, left + std::max(span().width(), 1));
    const auto heading = [&](const QRect& box, const QString& name) {
        painter.setPen(theme().mutedText);
        painter.drawText(box.adjusted(0, 0, -6, 0), Qt::AlignRight | Qt::AlignVCenter,
                         fittedText(name, fontMetrics(), box.width() - 8, Qt::ElideMiddle));
    };
    for (Index column = left; column < right; ++column)
        heading(cellRect(top - 1, column), m_content.columnName(column));
    for (Index row = top; row < bottom; ++row) {
        heading({0, cellRect(row, left).top(), m_nameWidth, cellSize().height()},
                m_content.rowName(row));
        for (Index column = left; column < right; ++column)
            paintCell(painter, row, column);
    }
    if (!m_current || top >= bottom || left >= right)
        return;
    const auto [row, column] = *m_current;
    painter.setClipRect(cellRect(top, left) | cellRect(bottom - 1, right - 1));
    painter.setPen(QPen(row < 0 || column < 0 ? theme().cursor : theme().accent, 2));
    painter.setBrush(Qt::NoBrush);
    const QRect box = cellRect(row < 0 ? top : row, column < 0 ? left : column) |
                      cellRect(row < 0 ? bottom - 1 : row, column < 0 ? right - 1 : column);
    painter.drawRect(box.adjusted(1, 1, -2, -2));
}

void NumberGrid::paintCell(QPainter& painter, Index row, Index column) const {
    const QRect box = cellRect(row, column).adjusted(0, 0, -1, -1);
    const std::optional<double> number = m_content.at(row, column);
    if (!number)
        return painter.fillRect(box, QBrush(theme().border, Qt::BDiagPattern));
    const bool finite = std::isfinite(*number);
    const QColor heat = theme().heat(*number, m_content.limit);
    painter.fillRect(box, finite ? mix(theme().canvas, heat, 0.4) : heat);
    painter.setPen(finite ? theme().text : inkOn(heat));
    painter.drawText(box.adjusted(0, 0, -5, 0), Qt::AlignRight | Qt::AlignVCenter,
                     fittedText(numberText(*number, 4), fontMetrics(), box.width() - 5));
    if (m_content.notched && m_content.notched(row, column)) {
        painter.setBrush(painter.pen().color());
        painter.drawPolygon(QPolygon{{0, 0}, {6, 0}, {0, 6}}.translated(box.topLeft()));
    }
}

void NumberGrid::resizeEvent(QResizeEvent* event) {
    QAbstractScrollArea::resizeEvent(event);
    fitScrollBars();
}

void NumberGrid::mousePressEvent(QMouseEvent* event) {
    const QPoint at = event->position().toPoint() - QPoint(m_nameWidth, cellSize().height());
    const Index row = verticalScrollBar()->value() + at.y() / cellSize().height();
    const Index column = horizontalScrollBar()->value() + at.x() / cellSize().width();
    if (at.x() >= 0 && at.y() >= 0 && row < m_content.rows && column < m_content.columns)
        emit picked(row, column);
}

void NumberGrid::keyPressEvent(QKeyEvent* event) {
    const std::optional<Cell> move = gridMoveOf(event->key());
    if (!move || m_content.rows == 0 || m_content.columns == 0)
        return QAbstractScrollArea::keyPressEvent(event);
    const Cell from = m_current.value_or(Cell());
    emit picked(std::clamp<Index>(from.first + move->first, 0, m_content.rows - 1),
                std::clamp<Index>(from.second + move->second, 0, m_content.columns - 1));
}

QSize NumberGrid::cellSize() const {
    return {m_cellWidth, fontMetrics().height() + 8};
}

QSize NumberGrid::span() const {
    return {std::max((viewport()->width() - m_nameWidth) / cellSize().width(), 1),
            std::max(viewport()->height() / cellSize().height() - 1, 1)};
}

void NumberGrid::fitScrollBars() {
    const auto fit = [](QScrollBar* bar, Index count, int inView) {
        bar->setPageStep(inView);
        bar->setRange(0, static_cast<int>(std::clamp<Index>(count - inView, 0, INT_MAX)));
    };
    fit(horizontalScrollBar(), m_content.columns, span().width());
    fit(verticalScrollBar(), m_content.rows, span().height());
}

} // namespace tapewalk::ui
