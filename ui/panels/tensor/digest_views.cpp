#include "ui/panels/tensor/digest_views.h"

#include "ui/document/wording.h"
#include "ui/theme/theme.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {
namespace {

void paintFaultMark(QPainter& painter, const QPointF& centre, double value) {
    const QColor colour = theme().heat(value, 1);
    painter.fillRect(QRectF(centre - QPointF(5, 5), QSizeF(10, 10)), colour);
    painter.setPen(QPen(inkOn(colour), 1.3));
    if (std::isinf(value))
        return painter.drawEllipse(centre, 3, 3);
    painter.drawLine(centre - QPointF(3, 3), centre + QPointF(3, 3));
    painter.drawLine(centre - QPointF(3, -3), centre + QPointF(3, -3));
}

} // namespace

TensorHeatView::TensorHeatView() {
    setAccessibleName(tr("Heat map"));
}

void TensorHeatView::setDigest(TensorDigest digest, double limit) {
    m_digest = std::move(digest);
    m_limit = limit;
    update();
}

void TensorHeatView::setCurrent(Index position) {
    m_current = position;
    update();
}

void TensorHeatView::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), theme().base);
    if (m_digest.pixels.empty())
        return;
    QImage image(static_cast<int>(m_digest.width), static_cast<int>(m_digest.height),
                 QImage::Format_RGB32);
    std::ranges::transform(m_digest.pixels, reinterpret_cast<QRgb*>(image.bits()),
                           [this](double value) { return theme().heat(value, m_limit).rgb(); });
    painter.drawImage(frame(), image);
    painter.setPen(theme().border);
    painter.drawRect(frame());
    painter.setRenderHint(QPainter::Antialiasing);
    paintFaults(painter);
    paintScale(painter);
    painter.setPen(QPen(theme().text, 1.5));
    painter.drawRect(pixelRect(m_current / m_digest.columns * m_digest.height / m_digest.rows,
                               m_current % m_digest.columns * m_digest.width / m_digest.columns)
                         .adjusted(-1, -1, 1, 1));
}

void TensorHeatView::mousePressEvent(QMouseEvent* event) {
    if (m_digest.pixels.empty() || !frame().contains(event->position()))
        return;
    const QPointF at = event->position() - frame().topLeft();
    const auto along = [](double share, Index count) {
        return std::min(static_cast<Index>(share * static_cast<double>(count)), count - 1);
    };
    emit picked(along(at.y() / frame().height(), m_digest.rows) * m_digest.columns +
                along(at.x() / frame().width(), m_digest.columns));
}

QRectF TensorHeatView::frame() const {
    constexpr double largestPixel = 48;
    const QRectF room = QRectF(rect()).adjusted(8, 8, -8, -fontMetrics().height() - 14);
    const QSizeF size =
        room.size().boundedTo(QSizeF(m_digest.width, m_digest.height) * largestPixel);
    return {room.center() - QPointF(size.width(), size.height()) / 2, size};
}

QRectF TensorHeatView::pixelRect(Index y, Index x) const {
    const QRectF box = frame();
    const QSizeF size(box.width() / m_digest.width, box.height() / m_digest.height);
    return {box.topLeft() + QPointF(x * size.width(), y * size.height()), size};
}

void TensorHeatView::paintFaults(QPainter& painter) const {
    constexpr int mostMarks = 400;
    // A great many show well enough by their colour, and marks would bury the rest.
    if (std::ranges::count_if(m_digest.pixels, [](double value) { return !std::isfinite(value); }) >
        mostMarks)
        return;
    for (Index at = 0; at < std::ssize(m_digest.pixels); ++at)
        if (!std::isfinite(m_digest.pixels[at]))
            paintFaultMark(painter, pixelRect(at / m_digest.width, at % m_digest.width).center(),
                           m_digest.pixels[at]);
}

void TensorHeatView::paintScale(QPainter& painter) const {
    QRectF box(8, height() - fontMetrics().height() - 6, width(), fontMetrics().height());
    const auto write = [&](const QString& text, double gap) {
        painter.setPen(theme().mutedText);
        painter.drawText(box, Qt::AlignVCenter, text);
        box.setLeft(box.left() + fontMetrics().horizontalAdvance(text) + gap);
    };
    write(numberText(-m_limit, 3), 5);
    QLinearGradient scale(box.left(), 0, box.left() + 70, 0);
    for (const double share : {0.0, 0.5, 1.0})
        scale.setColorAt(share, theme().heat(2 * share - 1, 1));
    painter.fillRect(QRectF(box.left(), box.center().y() - 5, 70, 10), scale);
    box.setLeft(box.left() + 75);
    write(numberText(m_limit, 3), 18);
    for (const double fault : {double{NAN}, HUGE_VAL}) {
        paintFaultMark(painter, {box.left() + 5, box.center().y()}, fault);
        box.setLeft(box.left() + 14);
        write(std::isnan(fault) ? tr("NaN") : tr("±inf"), 10);
    }
}

TensorHistogram::TensorHistogram() {
    setAccessibleName(tr("Histogram"));
    setToolTip(tr("A histogram of all the finite elements of the tensor."));
    setFixedHeight(fontMetrics().height() + 38);
}

void TensorHistogram::setDigest(const TensorDigest& digest, const Statistics& statistics) {
    m_counts = digest.histogram;
    m_statistics = statistics;
    update();
}

void TensorHistogram::paintEvent(QPaintEvent*) {
    const auto most = static_cast<double>(std::ranges::max(m_counts));
    if (most == 0)
        return;
    QPainter painter(this);
    const QRectF box(8, 6, width() - 16, 30);
    const double wide = box.width() / static_cast<double>(m_counts.size());
    for (std::size_t bin = 0; bin < m_counts.size(); ++bin) {
        const double tall =
            m_counts[bin] == 0 ? 0 : std::max(m_counts[bin] / most * box.height(), 1.5);
        painter.fillRect(QRectF(box.left() + bin * wide, box.bottom() - tall, wide - 1, tall),
                         theme().activations);
    }
    painter.fillRect(QRectF(box.bottomLeft(), QSizeF(box.width(), 1)), theme().border);
    painter.setPen(theme().mutedText);
    const QRectF labels(box.left(), box.bottom() + 2, box.width(), fontMetrics().height());
    painter.drawText(labels, Qt::AlignLeft, numberText(m_statistics.min, 4));
    painter.drawText(labels, Qt::AlignRight, numberText(m_statistics.max, 4));
}

} // namespace tapewalk::ui
