#pragma once

#include "ui/canvas/face.h"

#include <QPainter>

namespace tapewalk::ui {

/// The marks that the graph, the legend and the rule view are all made of.
struct Ink {
    static constexpr double cornerRadius = 7;
    static constexpr double badgeHeight = 14;

    QPainter& painter;
    const Theme& colours;
    const Lettering& lettering;

    /// Thin lines stay a device pixel wide as the view zooms out.
    QPen pen(const QColor& colour, double width, Qt::PenStyle style = Qt::SolidLine) const;
    void plate(const QRectF& rect, const Look& look, double radius = cornerRadius) const;
    /// An outline that stands off from a box.
    void ring(const QRectF& rect, const QColor& colour, double distance, double width) const;
    /// The mark of the current step.
    void halo(const QRectF& rect) const;
    /// Where a wire can be taken hold of.
    void handle(QPointF centre, const QColor& colour, bool filled) const;
    /// With its point at `tip`, heading along the unit vector `heading`.
    void arrowhead(QPointF tip, QPointF heading, const QColor& colour, double size = 7) const;
    /// Where a number will be.
    void emptySlot(const QRectF& rect) const;
    /// The name has first claim on the room, up to two thirds of it.
    void heading(const QRectF& line, const QString& name, const QString& detail,
                 const QColor& colour) const;
    void row(const QRectF& rect, const Face::Row& row) const;

    QSizeF sizeOf(const Badge& badge, Lettering::Style style = Lettering::Chip) const;
    void badge(const QRectF& rect, const Badge& badge,
               Lettering::Style style = Lettering::Chip) const;
    /// Side by side on the line through `anchor`, going right from it or left.
    void badges(QPointF anchor, Qt::AlignmentFlag side, const std::vector<Badge>& badges) const;

    /// A box in full, and as it is seen from too far to read more than its name.
    void box(const QRectF& rect, const Caption& caption, const Face& face) const;
    void distantBox(const QRectF& rect, const Caption& caption, const Look& look) const;
    void frame(const QRectF& rect, const Group& group, bool inFull) const;
};

} // namespace tapewalk::ui
