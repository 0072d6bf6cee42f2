#include "ui/canvas/ink.h"

#include <QPaintEngine>

#include <algorithm>

namespace tapewalk::ui {

void Ink::paint(const Marks& marks) const {
    for (const Mark& mark : marks) {
        if (mark.kind == Mark::Kind::Plate) {
            plate(mark.rect, mark.look, mark.radius);
        } else if (mark.kind == Mark::Kind::Image) {
            painter.drawImage(mark.rect, mark.image);
        } else if (const double width = lettering.width(mark.style, mark.text);
                   width <= mark.rect.width() + 0.01) {
            lettering.draw(painter, mark.style, mark.look.swatch.text,
                           {mark.rect.left(), mark.rect.center().y()}, mark.text);
        } else {
            painter.save();
            painter.translate(mark.rect.left(), mark.rect.center().y());
            painter.scale(mark.rect.width() / width, 1);
            lettering.draw(painter, mark.style, mark.look.swatch.text, {}, mark.text);
            painter.restore();
        }
    }
}

QPen Ink::pen(const QColor& colour, double width, Qt::PenStyle style) const {
    QPen made(colour, width, style, Qt::FlatCap, Qt::BevelJoin);
    // The raster engine draws a hairline many times faster. In a vector file it would be too faint.
    if (painter.paintEngine()->type() == QPaintEngine::Raster &&
        width * painter.deviceTransform().m11() <= 1.25)
        made.setWidth(0);
    return made;
}

void Ink::plate(const QRectF& rect, const Look& look, double radius) const {
    const auto& [fill, border, text] = look.swatch;
    painter.setPen(border.isValid() ? pen(border, look.lineWidth, look.line) : QPen(Qt::NoPen));
    painter.setBrush(fill.isValid() ? QBrush(fill) : QBrush());
    painter.drawRoundedRect(rect, radius, radius);
}

void Ink::ring(const QRectF& rect, const QColor& colour, double distance, double width,
               double radius) const {
    plate(rect.adjusted(-distance, -distance, distance, distance),
          {{.border = colour}, Qt::SolidLine, width}, radius + distance);
}

void Ink::halo(const QRectF& rect, double radius) const {
    const double width = std::max(3.0, 3 / painter.worldTransform().m11());
    ring(rect, withAlpha(colours.cursor, 0.25), 1.5 * width, width, radius);
    ring(rect, colours.cursor, width / 2, width, radius);
}

void Ink::handle(QPointF centre, const QColor& colour, bool filled) const {
    painter.setPen(QPen(colour, 1.5));
    painter.setBrush(filled ? colour : colours.base);
    painter.drawEllipse(centre, 4.5, 4.5);
}

void Ink::arrowhead(QPointF tip, QPointF heading, const QColor& colour, double size) const {
    const QPointF base = tip - heading * size;
    const QPointF side = QPointF(-heading.y(), heading.x()) * size / 2;
    const QPointF points[] = {tip, base + side, base - side};
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawConvexPolygon(points, 3);
}

void Ink::distantName(const QRectF& rect, const QString& name, const QColor& colour) const {
    constexpr double leastPixels = 6.5;
    const double zoom = painter.worldTransform().m11();
    Lettering::Style style = Lettering::Sign;
    for (const Lettering::Style larger : {Lettering::Far, Lettering::Farther}) {
        const double pixels = lettering.pixels(style) * zoom;
        if (pixels < leastPixels ||
            (pixels < Lettering::smallest - 2 && lettering.width(larger, name) < rect.width() - 6))
            style = larger;
    }
    lettering.draw(painter, style, colour, rect.center(),
                   lettering.fitted(style, name, rect.width() - 6), Qt::AlignHCenter);
}

} // namespace tapewalk::ui
