#include "ui/panels/chart.h"

#include "engine/tensor/number_text.h"
#include "ui/panels/figure.h"
#include "ui/theme/text.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>

namespace tapewalk::ui {
namespace {

constexpr QPointF legendCorner(10, 5);
constexpr double legendGap = 11;

double markWidth(const ChartKey& key) {
    return key.mark == ChartKey::Mark::Line ? 16 : 9;
}

QFont demiBold(QFont font) {
    font.setWeight(QFont::DemiBold);
    return font;
}

/// Round values of the scale, at least `gap` pixels apart.
std::vector<double> tickValues(const ChartScale& scale, const ChartTicks& ticks, double gap) {
    const double least = std::max(gap / std::abs(scale.unit()), ticks.leastStep);
    if (!std::isfinite(least) || least <= 0)
        return {};
    double step = std::exp2(std::ceil(std::log2(least)));
    if (!ticks.binary) {
        const double decade = std::pow(10, std::floor(std::log10(least)));
        const double lead = least / decade;
        step = decade * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
    }
    const double first = std::ceil(scale.low / step);
    std::vector<double> values;
    for (int i = 0; i < 1000 && (first + i) * step <= scale.high; ++i)
        values.push_back((first + i) * step);
    return values;
}

} // namespace

ChartTicks ChartTicks::bytes() {
    return {
        [](double value) { return qs(formatBytes(static_cast<Index>(value))).replace(".0 ", " "); },
        true, 1};
}

ChartTicks ChartTicks::wholeNumbers() {
    return {[](double value) { return QString::number(static_cast<qint64>(value)); }, false, 1};
}

Chart::Chart(const QString& name) : m_placeholder(tr("There is no graph yet.")) {
    setAccessibleName(name);
    setMinimumSize(200, 120);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setAttribute(Qt::WA_OpaquePaintEvent);
}

void Chart::paintInto(QPainter& painter, const QRectF& area) const {
    painter.save();
    painter.translate(area.topLeft());
    paintBackdrop(painter, area.size());
    if (hasPicture())
        paintOverlay(painter, area.size());
    painter.restore();
}

void Chart::setPlaceholder(const QString& text) {
    if (std::exchange(m_placeholder, text) != text)
        redraw();
}

void Chart::redraw() {
    m_backdrop = {};
    update();
}

QFont Chart::labelFont() const {
    // In pixels, so that text keeps its size against the lines on a device of any resolution.
    return smallestFont(font());
}

QRectF Chart::plotArea(const QSizeF& size) const {
    const QFontMetricsF metrics(labelFont());
    const std::vector<QPointF> keys = placeKeys(legend(), size.width());
    const double left = metrics.horizontalAdvance(QStringLiteral("888.8 MiB")) + 12;
    const double top = (keys.empty() ? legendCorner : keys.back()).y() + metrics.height() + 11;
    return {left, top, std::max(size.width() - left - 14, 1.0),
            std::max(size.height() - top - metrics.height() - 8, 1.0)};
}

std::vector<QPointF> Chart::placeKeys(const ChartLegend& legend, double width) const {
    const QFontMetricsF metrics(labelFont());
    QPointF at = legendCorner;
    at.rx() += QFontMetricsF(demiBold(labelFont())).horizontalAdvance(legend.title) + legendGap;
    std::vector<QPointF> places;
    places.reserve(legend.keys.size());
    for (const ChartKey& key : legend.keys) {
        const double length = markWidth(key) + 4 + metrics.horizontalAdvance(key.name);
        if (at.x() + length > width - 4)
            at = {legendCorner.x(), at.y() + metrics.height()};
        places.push_back(at);
        at.rx() += length + legendGap;
    }
    return places;
}

void Chart::paintLegend(QPainter& painter, const QSizeF& size, const ChartLegend& legend) const {
    const double height = QFontMetricsF(labelFont()).height();
    const auto write = [&](const QString& text, QPointF at, const QFont& font, const QColor& ink) {
        painter.setFont(font);
        painter.setPen(ink);
        painter.drawText(QRectF(at, QSizeF(size.width() - at.x(), height)),
                         Qt::AlignVCenter | Qt::TextDontClip, text);
    };
    write(legend.title, legendCorner, demiBold(labelFont()), theme().text);
    const std::vector<QPointF> places = placeKeys(legend, size.width());
    const double bottom = plotArea(size).top();
    for (std::size_t i = 0; i < places.size() && places[i].y() + height <= bottom; ++i) {
        const ChartKey& key = legend.keys[i];
        const QPointF centre = places[i] + QPointF(markWidth(key), height) / 2;
        painter.setPen(key.pen);
        if (key.mark == ChartKey::Mark::Line)
            painter.drawLine(centre - QPointF(7, 0), centre + QPointF(7, 0));
        else
            paintMark(painter, key.mark, centre, 4, key.pen.color());
        write(key.name, places[i] + QPointF(markWidth(key) + 4, 0), labelFont(), theme().mutedText);
    }
}

void Chart::paintMark(QPainter& painter, ChartKey::Mark mark, const QPointF& centre, double radius,
                      const QColor& colour) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    const QPointF right(radius, 0);
    const QPointF down(0, radius);
    if (mark == ChartKey::Mark::Dot) {
        painter.drawEllipse(centre, radius, radius);
    } else if (mark == ChartKey::Mark::Diamond) {
        painter.drawPolygon(QPolygonF{centre - 1.25 * right, centre - 1.25 * down,
                                      centre + 1.25 * right, centre + 1.25 * down});
    } else {
        painter.drawRect(QRectF(centre - right - down, centre + right + down));
    }
    painter.setBrush(Qt::NoBrush);
}

void Chart::paintLeftAxis(QPainter& painter, const QRectF& plot, const ChartScale& scale,
                          const ChartTicks& ticks) const {
    for (const double value : tickValues(scale, ticks, 2.0 * labelFont().pixelSize())) {
        const double y = std::round(scale(value));
        painter.fillRect(QRectF(plot.left(), y, plot.width(), 1), theme().grid);
        painter.setPen(theme().mutedText);
        painter.drawText(QRectF(0, y - 12, plot.left() - 6, 24), Qt::AlignRight | Qt::AlignVCenter,
                         ticks.label(value));
    }
}

void Chart::paintBottomAxis(QPainter& painter, const QRectF& plot, const ChartScale& scale,
                            const ChartTicks& ticks, const QString& name) const {
    const QFontMetricsF metrics(labelFont());
    const QRectF strip(plot.left(), plot.bottom() + 4, plot.width(), metrics.height());
    painter.fillRect(QRectF(plot.left(), plot.bottom(), plot.width(), 1), theme().border);
    painter.setPen(theme().mutedText);
    painter.drawText(strip, Qt::AlignRight, name);
    const double end = plot.right() - metrics.horizontalAdvance(name) - 8;
    for (const double value : tickValues(scale, ticks, plot.left())) {
        const double x = std::round(scale(value));
        const QString label = ticks.label(value);
        painter.fillRect(QRectF(x, plot.bottom(), 1, 4), theme().border);
        if (x + metrics.horizontalAdvance(label) / 2 < end)
            painter.drawText(QRectF(x - 60, strip.top(), 120, strip.height()), Qt::AlignCenter,
                             label);
    }
}

void Chart::paintCursorLine(QPainter& painter, const QRectF& plot, double x) {
    if (x < plot.left() || x > plot.right())
        return;
    painter.fillRect(QRectF(x - 1, plot.top() - 2, 2, plot.height() + 2), theme().cursor);
    paintMark(painter, ChartKey::Mark::Diamond, {x, plot.top() - 2}, 3.5, theme().cursor);
}

QRectF Chart::calloutBox(const QString& text) const {
    const QFontMetricsF metrics(labelFont());
    return {0, 0, metrics.horizontalAdvance(text) + 6, metrics.height() - 1};
}

void Chart::paintCallout(QPainter& painter, const QRectF& box, const QString& text,
                         const QColor& colour) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(withAlpha(theme().base, 0.85));
    painter.drawRoundedRect(box, 3, 3);
    painter.setBrush(Qt::NoBrush);
    painter.setPen(colour);
    painter.drawText(box, Qt::AlignCenter | Qt::TextDontClip, text);
}

bool Chart::event(QEvent* event) {
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange)
        redraw();
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const QString text = hasPicture() ? tipAt(help->pos()) : QString();
    QToolTip::showText(help->globalPos(), text.isEmpty() ? text : plainTip(text), this);
    return true;
}

void Chart::paintEvent(QPaintEvent*) {
    if (m_backdrop.size() != size() * devicePixelRatio()) {
        m_backdrop = QPixmap(size() * devicePixelRatio());
        m_backdrop.setDevicePixelRatio(devicePixelRatio());
        QPainter painter(&m_backdrop);
        paintBackdrop(painter, size());
    }
    QPainter painter(this);
    painter.drawPixmap(0, 0, m_backdrop);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(labelFont());
    if (hasPicture())
        paintOverlay(painter, size());
}

void Chart::paintBackdrop(QPainter& painter, const QSizeF& size) const {
    const QRectF all(QPointF(), size);
    painter.fillRect(all.adjusted(0, 0, 1, 1), theme().base);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(labelFont());
    painter.setPen(theme().mutedText);
    if (hasPicture())
        paintBody(painter, size);
    else
        painter.drawText(all, Qt::AlignCenter | Qt::TextWordWrap, m_placeholder);
}

} // namespace tapewalk::ui
