#pragma once

#include "ui/canvas/marks.h"

#include <QPainter>

namespace tapewalk::ui {

/// Paints the marks that the graph, the legend and the rule view are all made of.
struct Ink {
    static constexpr double cornerRadius = 6;

    QPainter& painter;
    const Theme& colours;
    const Lettering& lettering;

    Scribe scribe() const { return {colours, lettering}; }
    void paint(const Marks& marks) const;

    /// Thin lines stay a device pixel wide as the view zooms out.
    QPen pen(const QColor& colour, double width, Qt::PenStyle style = Qt::SolidLine) const;
    void plate(const QRectF& rect, const Look& look, double radius = cornerRadius) const;
    /// An outline that stands off from a box.
    void ring(const QRectF& rect, const QColor& colour, double distance, double width,
              double radius = cornerRadius) const;
    /// The mark of the current step.
    void halo(const QRectF& rect, double radius = cornerRadius) const;
    /// Where a wire can be taken hold of.
    void handle(QPointF centre, const QColor& colour, bool filled) const;
    /// With its point at `tip`, heading along the unit vector `heading`.
    void arrowhead(QPointF tip, QPointF heading, const QColor& colour, double size = 6) const;
    /// A name in the middle of `rect`, set large enough to be read from afar.
    void distantName(const QRectF& rect, const QString& name, const QColor& colour) const;
};

} // namespace tapewalk::ui
