#include "ui/panels/chart.h"

#include "engine/tensor/number_text.h"
#include "ui/theme/text.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>

namespace tapewalk::ui {
namespace {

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

QFont Chart::labelFont() {
    // In pixels, so that text keeps its size against the lines on a device of any resolution.
    QFont font = textFont(0.88);
    font.setPixelSize(QFontInfo(font).pixelSize());
    return font;
}

QRectF Chart::plotArea(const QSizeF& size) {
    const QFontMetricsF metrics(labelFont());
    const double left = metrics.horizontalAdvance(QStringLiteral("888.8 MiB")) + 12;
    const double top = metrics.height() + 16;
    return {left, top, std::max(size.width() - left - 14, 1.0),
            std::max(size.height() - top - metrics.height() - 8, 1.0)};
}

void Chart::paintLegend(QPainter& painter, const QSizeF& size, const QString& title,
                        const std::vector<ChartKey>& keys) {
    QRectF box(10, 5, size.width() - 14, QFontMetricsF(labelFont()).height());
    const auto write = [&](const QString& text, const QFont& font, const QColor& colour) {
        painter.setFont(font);
        painter.setPen(colour);
        painter.drawText(box, Qt::AlignVCenter | Qt::TextDontClip, text);
        box.setLeft(box.left() + QFontMetricsF(font).horizontalAdvance(text) + 11);
    };
    QFont bold = labelFont();
    bold.setWeight(QFont::DemiBold);
    write(title, bold, theme().text);
    for (const ChartKey& key : keys) {
        const double width = key.mark == ChartKey::Mark::Line ? 16 : 9;
        if (width + 4 + QFontMetricsF(labelFont()).horizontalAdvance(key.name) > box.width())
            break;
        const QPointF centre(box.left() + width / 2, box.center().y());
        painter.setPen(key.pen);
        if (key.mark == ChartKey::Mark::Line)
            painter.drawLine(centre - QPointF(7, 0), centre + QPointF(7, 0));
        else
            paintMark(painter, key.mark, centre, 4, key.pen.color());
        box.setLeft(box.left() + width + 4);
        write(key.name, labelFont(), theme().mutedText);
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
                          const ChartTicks& ticks) {
    for (const double value : tickValues(scale, ticks, 24)) {
        const double y = std::round(scale(value));
        painter.fillRect(QRectF(plot.left(), y, plot.width(), 1), theme().grid);
        painter.setPen(theme().mutedText);
        painter.drawText(QRectF(0, y - 12, plot.left() - 6, 24), Qt::AlignRight | Qt::AlignVCenter,
                         ticks.label(value));
    }
}

void Chart::paintBottomAxis(QPainter& painter, const QRectF& plot, const ChartScale& scale,
                            const ChartTicks& ticks, const QString& name) {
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

QRectF Chart::calloutBox(const QString& text) {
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
