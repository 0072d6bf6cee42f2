#pragma once

#include "ui/theme/theme.h"

#include <QWidget>

namespace tapewalk::ui {

/// Curves on a pair of axes. A point that is not finite breaks its curve.
class Plot : public QWidget {
    Q_OBJECT

public:
    struct Curve {
        QString name;
        QColor Theme::* colour = &Theme::forward;
        QList<QPointF> points;
        Qt::PenStyle style = Qt::SolidLine;
        bool dots = false;
        /// False for a guide, which is cut off at the edge.
        bool setsRange = true;
    };
    struct Content {
        std::vector<Curve> curves;
        QString xTitle;
        /// Whether x counts something, and so has whole ticks.
        bool wholeX = false;
        /// Whether the points' y are the logarithms, to base 10, of what the ticks should say.
        bool logY = false;
        /// Where the user is.
        std::optional<double> marker;
    };

    explicit Plot(const QString& name);

    const Content& content() const { return m_content; }
    void setContent(Content content);
    void setMarker(std::optional<double> x);

Q_SIGNALS:
    void picked(double x);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    QRectF frame() const;
    QPointF place(QPointF point) const;
    void paintAxes(QPainter& painter) const;
    void paintCurve(QPainter& painter, const Curve& curve) const;
    void paintLegend(QPainter& painter) const;

    Content m_content;
    /// In the curves' own units. Null if there is nothing to draw.
    QRectF m_range;
};

} // namespace tapewalk::ui
