#include "ui/panels/plot.h"

#include "ui/panels/wording.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {
namespace {

/// Beyond this, differences of coordinates would overflow.
bool isPlottable(QPointF point) {
    return std::abs(point.x()) < 1e300 && std::abs(point.y()) < 1e300;
}

std::pair<double, double> paddedRange(double low, double high, double share) {
    const double size = std::max(std::abs(low), std::abs(high));
    const bool flat = high - low <= std::max(size * 1e-9, 1e-290);
    const double pad = flat ? std::max(size / 10, 1.0) : (high - low) * share;
    return {low - pad, high + pad};
}

/// About `count` round numbers in [low, high].
std::vector<double> roundTicks(double low, double high, double count, bool whole) {
    const double rough = (high - low) / std::max(count, 2.0);
    const double power = std::pow(10.0, std::floor(std::log10(rough)));
    const double ratio = rough / power;
    const double stride = std::max(power * (ratio > 5   ? 10
                                            : ratio > 2 ? 5
                                            : ratio > 1 ? 2
                                                        : 1),
                                   whole ? 1.0 : 0.0);
    std::vector<double> ticks;
    for (auto n = static_cast<Index>(std::ceil(low / stride)); n * stride <= high; ++n)
        ticks.push_back(n * stride);
    return ticks;
}

} // namespace

Plot::Plot(const QString& name) {
    setAccessibleName(name);
    setMinimumHeight(90);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void Plot::setContent(Content content) {
    m_content = std::move(content);
    std::vector<double> xs;
    std::vector<double> ys;
    for (const Curve& curve : m_content.curves)
        for (const QPointF point : curve.points)
            if (curve.setsRange && isPlottable(point)) {
                xs.push_back(point.x());
                ys.push_back(point.y());
            }
    m_range = {};
    if (!xs.empty()) {
        auto [low, high] = std::ranges::minmax(ys);
        if (m_content.logY) {
            low = std::floor(low);
            high = std::ceil(high);
        }
        const auto [left, right] = paddedRange(std::ranges::min(xs), std::ranges::max(xs), 0.03);
        const auto [bottom, top] = paddedRange(low, high, 0.06);
        m_range = QRectF(left, bottom, right - left, top - bottom);
    }
    update();
}

void Plot::setMarker(std::optional<double> x) {
    m_content.marker = x;
    update();
}

void Plot::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), theme().base);
    if (m_range.isNull() || frame().isEmpty())
        return;
    painter.setFont(textFont(0.9));
    paintAxes(painter);
    painter.setRenderHint(QPainter::Antialiasing);
    paintLegend(painter);
    painter.setClipRect(frame());
    if (m_content.marker && std::isfinite(*m_content.marker))
        painter.fillRect(QRectF(place({*m_content.marker, 0}).x() - 1, 0, 2, height()),
                         theme().cursor);
    for (const Curve& curve : m_content.curves)
        paintCurve(painter, curve);
}

void Plot::mousePressEvent(QMouseEvent* event) {
    if (!m_range.isNull() && frame().contains(event->position()))
        emit picked(m_range.left() +
                    (event->position().x() - frame().left()) / frame().width() * m_range.width());
}

QRectF Plot::frame() const {
    const int line = fontMetrics().height();
    return QRectF(rect()).adjusted(fontMetrics().horizontalAdvance("-0.0001") + 6, line + 12, -12,
                                   -2 * line - 6);
}

QPointF Plot::place(QPointF point) const {
    const auto bounded = [](double share) { return std::clamp(share, -1e3, 1e3); };
    const QRectF box = frame();
    return {box.left() + bounded((point.x() - m_range.left()) / m_range.width()) * box.width(),
            box.bottom() - bounded((point.y() - m_range.top()) / m_range.height()) * box.height()};
}

void Plot::paintAxes(QPainter& painter) const {
    const QRectF box = frame();
    const int line = fontMetrics().height();
    painter.setPen(theme().mutedText);
    for (const double y :
         roundTicks(m_range.top(), m_range.bottom(), box.height() / 40, m_content.logY)) {
        const double at = std::round(place({0, y}).y());
        painter.fillRect(QRectF(box.left(), at, box.width(), 1),
                         y == 0 ? theme().border : theme().grid);
        painter.drawText(QRectF(0, at - line, box.left() - 5, 2 * line),
                         Qt::AlignRight | Qt::AlignVCenter,
                         numberText(m_content.logY ? std::pow(10.0, y) : y, 4));
    }
    for (const double x :
         roundTicks(m_range.left(), m_range.right(), box.width() / 55, m_content.wholeX)) {
        const double at = std::round(place({x, 0}).x());
        painter.fillRect(QRectF(at, box.top(), 1, box.height()), theme().grid);
        painter.drawText(QRectF(at - 40, box.bottom() + 2, 80, line), Qt::AlignCenter,
                         numberText(x));
    }
    painter.drawText(QRectF(box.left(), box.bottom() + line + 2, box.width(), line),
                     Qt::AlignCenter, m_content.xTitle);
}

void Plot::paintCurve(QPainter& painter, const Curve& curve) const {
    const QColor colour = theme().*curve.colour;
    const bool dense = static_cast<double>(curve.points.size()) > frame().width() / 2;
    QPolygonF run;
    const auto finishRun = [&] {
        painter.setPen(QPen(colour, dense || !curve.setsRange ? 1 : 2, curve.style));
        painter.drawPolyline(run);
        painter.setPen(QPen(colour, 6, Qt::SolidLine, Qt::RoundCap));
        if (curve.dots && !dense)
            painter.drawPoints(run);
        run.clear();
    };
    for (const QPointF point : curve.points) {
        if (!isPlottable(point))
            finishRun();
        else if (const QPointF at = place(point);
                 !dense || run.isEmpty() || (at - run.back()).manhattanLength() >= 1)
            run << at;
    }
    finishRun();
}

void Plot::paintLegend(QPainter& painter) const {
    QRectF box(10, 6, width(), fontMetrics().height());
    for (const Curve& curve : m_content.curves) {
        if (curve.name.isEmpty())
            continue;
        painter.setPen(QPen(theme().*curve.colour, curve.setsRange ? 2 : 1, curve.style));
        painter.drawLine(QLineF(box.left(), box.center().y(), box.left() + 18, box.center().y()));
        box.setLeft(box.left() + 23);
        painter.setPen(theme().text);
        painter.drawText(box, Qt::AlignVCenter, curve.name);
        box.setLeft(box.left() + painter.fontMetrics().horizontalAdvance(curve.name) + 12);
    }
}

} // namespace tapewalk::ui
