#pragma once

#include "ui/theme/theme.h"

#include <QPen>
#include <QPixmap>
#include <QWidget>

#include <functional>

namespace tapewalk::ui {

/// A linear map from the values [low, high] to the pixels [from, to].
struct ChartScale {
    double low = 0;
    double high = 1;
    double from = 0;
    double to = 1;

    double operator()(double value) const { return from + (value - low) * unit(); }
    double valueAt(double pixel) const { return low + (pixel - from) / unit(); }
    /// Pixels for a difference of 1. Negative on an axis that points up.
    double unit() const { return (to - from) / (high > low ? high - low : 1); }
};

/// How an axis is marked.
struct ChartTicks {
    std::function<QString(double)> label;
    /// Marks fall on powers of two, as suits bytes, and not on 1, 2 and 5.
    bool binary = false;
    double leastStep = 0;

    static ChartTicks bytes();
    static ChartTicks wholeNumbers();
};

struct ChartKey {
    enum class Mark : std::uint8_t { Area, Line, Dot, Diamond };

    QString name;
    QPen pen;
    Mark mark = Mark::Area;
};

struct ChartLegend {
    QString title;
    std::vector<ChartKey> keys;
};

/// A picture that can be drawn at any size, on the screen or into a file. What does not follow the
/// cursor is painted once and kept.
class Chart : public QWidget {
    Q_OBJECT

public:
    /// The name is for screen readers, and for menus that export the chart.
    explicit Chart(const QString& name);

    /// Paints all of it, with no cache, so that SVG and PDF get vectors. It needs no clipping.
    void paintInto(QPainter& painter, const QRectF& area) const;
    /// Shows these words instead of the chart. Empty brings the chart back.
    void setPlaceholder(const QString& text);
    bool hasPicture() const { return m_placeholder.isEmpty(); }

protected:
    virtual void paintBody(QPainter& painter, const QSizeF& size) const = 0;
    virtual void paintOverlay(QPainter&, const QSizeF&) const {}
    /// Plain text.
    virtual QString tipAt(const QPointF&) const { return {}; }
    /// The legend for which plotArea() leaves room. There is always room for one line.
    virtual ChartLegend legend() const { return {}; }
    /// Call this when the body has changed, and update() when only the overlay has.
    void redraw();

    /// What is left of `size` by the legend above, and the labels to the left and below.
    QRectF plotArea(const QSizeF& size) const;
    QFont labelFont() const;
    /// A title, and then as many keys as there is room for.
    void paintLegend(QPainter& painter, const QSizeF& size, const ChartLegend& legend) const;
    static void paintMark(QPainter& painter, ChartKey::Mark mark, const QPointF& centre,
                          double radius, const QColor& colour);
    /// Grid lines with their labels. A horizontal axis ends with its name.
    void paintLeftAxis(QPainter& painter, const QRectF& plot, const ChartScale& scale,
                       const ChartTicks& ticks) const;
    void paintBottomAxis(QPainter& painter, const QRectF& plot, const ChartScale& scale,
                         const ChartTicks& ticks, const QString& name) const;
    static void paintCursorLine(QPainter& painter, const QRectF& plot, double x);
    /// Large enough for a callout, and at the origin.
    QRectF calloutBox(const QString& text) const;
    /// Text on a backing, so that it can be read over lines.
    static void paintCallout(QPainter& painter, const QRectF& box, const QString& text,
                             const QColor& colour);

    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    /// Where each key begins.
    std::vector<QPointF> placeKeys(const ChartLegend& legend, double width) const;
    void paintBackdrop(QPainter& painter, const QSizeF& size) const;

    QString m_placeholder;
    QPixmap m_backdrop;
};

} // namespace tapewalk::ui
