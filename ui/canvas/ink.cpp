#include "ui/canvas/ink.h"

#include "ui/theme/text.h"

#include <QPaintEngine>

#include <algorithm>

namespace tapewalk::ui {
namespace {

/// Below this, names are set larger, and frames go without.
constexpr double fartherZoom = 0.27;

/// The sign that a group folds or unfolds.
void drawFoldSign(const Ink& ink, QPointF centre, bool folded) {
    ink.painter.setPen(ink.pen(ink.colours.mutedText, 1));
    ink.painter.setBrush(Qt::NoBrush);
    ink.painter.drawRoundedRect(QRectF(centre - QPointF(5.5, 5.5), QSizeF(11, 11)), 2, 2);
    ink.painter.drawLine(centre - QPointF(3, 0), centre + QPointF(3, 0));
    if (folded)
        ink.painter.drawLine(centre - QPointF(0, 3), centre + QPointF(0, 3));
}

/// What a folded box holds, beside a bar for each pass: the backward one fills from the right.
void drawTotals(const Ink& ink, const QRectF& line, const Face& face) {
    ink.lettering.draw(ink.painter, Lettering::Small, ink.colours.mutedText,
                       {line.left(), line.center().y()}, face.total);
    constexpr double length = 56;
    const QRectF above(line.right() - length, line.center().y() - 4, length, 3);
    const QRectF below = above.translated(0, 5);
    const QColor track = withAlpha(ink.colours.faintText, 0.35);
    ink.painter.fillRect(above, track);
    ink.painter.fillRect(below, track);
    ink.painter.fillRect(above.adjusted(0, 0, (face.forwardShare - 1) * length, 0),
                         ink.colours.forward);
    ink.painter.fillRect(below.adjusted((1 - face.backwardShare) * length, 0, 0, 0),
                         ink.colours.backward);
}

/// A folded box is the top of a stack.
void drawBody(const Ink& ink, const QRectF& rect, const Look& look, bool folded) {
    if (folded)
        ink.plate(rect.translated(4, 4), {look.swatch, Qt::SolidLine, 1});
    ink.plate(rect, look);
}

} // namespace

QPen Ink::pen(const QColor& colour, double width, Qt::PenStyle style) const {
    QPen made(colour, width, style, Qt::FlatCap, Qt::BevelJoin);
    // The raster engine draws a hairline many times faster. In a vector file it would be too faint.
    if (painter.paintEngine()->type() == QPaintEngine::Raster &&
        width * painter.deviceTransform().m11() <= 1.25)
        made.setWidth(0);
    return made;
}

void Ink::plate(const QRectF& rect, const Look& look, double radius) const {
    painter.setPen(pen(look.swatch.border, look.lineWidth, look.line));
    painter.setBrush(look.swatch.fill);
    painter.drawRoundedRect(rect, radius, radius);
}

void Ink::ring(const QRectF& rect, const QColor& colour, double distance, double width) const {
    painter.setPen(QPen(colour, width));
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(rect.adjusted(-distance, -distance, distance, distance),
                            cornerRadius + distance, cornerRadius + distance);
}

void Ink::halo(const QRectF& rect) const {
    const double width = std::max(4.0, 3 / painter.worldTransform().m11());
    ring(rect, withAlpha(colours.cursor, 0.25), 1.5 * width, width);
    ring(rect, colours.cursor, width / 2, width);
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

void Ink::emptySlot(const QRectF& rect) const {
    painter.setPen(pen(colours.faintText, 1, Qt::DotLine));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(rect);
}

void Ink::heading(const QRectF& line, const QString& name, const QString& detail,
                  const QColor& colour) const {
    const double beside = lettering.width(Lettering::Formula, detail) + 6;
    const double room = std::max(line.width() - beside, line.width() * 2 / 3);
    QPointF at(line.left(), line.center().y());
    at.rx() += 5 + lettering.draw(painter, Lettering::Name, colour, at,
                                  lettering.fitted(Lettering::Name, name, room + 1));
    lettering.draw(painter, Lettering::Formula, colours.mutedText, at,
                   lettering.fitted(Lettering::Formula, detail, line.right() - at.x() + 1));
}

void Ink::row(const QRectF& rect, const Face::Row& row) const {
    const double y = rect.center().y();
    const QRectF slot(rect.right() - Caption::heatMapWidth, y - 7, Caption::heatMapWidth, 14);
    if (row.labelIsShape)
        lettering.draw(
            painter, Lettering::Formula, row.awaited ? colours.mutedText : row.colour,
            {rect.left(), y},
            lettering.fitted(Lettering::Formula, row.label, slot.left() - rect.left() - 3));
    else
        lettering.draw(painter, Lettering::Small, colours.mutedText, {rect.left(), y}, row.label);
    if (row.awaited)
        emptySlot(slot.adjusted(0, 1, 0, -1));
    if (!row.heatMap.isNull()) {
        painter.fillRect(slot.adjusted(-0.7, -0.7, 0.7, 0.7), colours.faintText);
        painter.drawImage(slot, row.heatMap);
    }
    lettering.draw(painter, Lettering::Number, row.colour,
                   {row.heatMap.isNull() ? rect.right() : slot.left() - 4, y}, row.number,
                   Qt::AlignRight);
}

QSizeF Ink::sizeOf(const Badge& badge, Lettering::Style style) const {
    return {lettering.width(style, badge.text) + 11, style == Lettering::Chip ? badgeHeight : 19};
}

void Ink::badge(const QRectF& rect, const Badge& badge, Lettering::Style style) const {
    painter.setPen(badge.filled ? Qt::NoPen : pen(badge.colour, 1));
    painter.setBrush(badge.filled ? badge.colour : colours.canvas);
    painter.drawRoundedRect(rect, rect.height() / 2, rect.height() / 2);
    lettering.draw(painter, style, badge.filled ? inkOn(badge.colour) : badge.colour, rect.center(),
                   badge.text, Qt::AlignHCenter);
}

void Ink::badges(QPointF anchor, Qt::AlignmentFlag side, const std::vector<Badge>& badges) const {
    for (const Badge& each : badges) {
        const QSizeF size = sizeOf(each);
        const double left = side == Qt::AlignLeft ? anchor.x() : anchor.x() - size.width();
        badge(QRectF(QPointF(left, anchor.y() - badgeHeight / 2), size), each);
        anchor.rx() += (side == Qt::AlignLeft ? 1 : -1) * (size.width() + 3);
    }
}

void Ink::box(const QRectF& rect, const Caption& caption, const Face& face) const {
    Look look = face.look;
    if (face.pass.isValid())
        look.swatch.fill = mix(look.swatch.fill, face.pass, 0.12);
    drawBody(*this, rect, look, caption.folded);
    if (face.segment.isValid())
        painter.fillRect(QRectF(rect.left() + cornerRadius, rect.bottom() - 3.5,
                                rect.width() - 2 * cornerRadius, 3),
                         face.segment);

    QRectF line(rect.left() + Caption::inset, rect.top() + Caption::top,
                rect.width() - 2 * Caption::inset, Caption::line);
    if (caption.folded)
        drawFoldSign(*this, {line.left() + 5.5, line.center().y()}, true);
    heading(line.adjusted(caption.folded ? Caption::foldSignRoom : 0, 0, 0, 0), caption.name,
            caption.detail, look.swatch.text);
    row(line.translated(0, Caption::line), face.value);
    row(line.translated(0, 2 * Caption::line), face.derivative);
    if (caption.folded)
        drawTotals(*this, line.translated(0, 3 * Caption::line), face);

    const QPointF indent(cornerRadius, 0);
    const QPointF lift(0, 1.5);
    badges(rect.topLeft() + indent - lift, Qt::AlignLeft, face.topLeft);
    badges(rect.topRight() - indent - lift, Qt::AlignRight, face.topRight);
    badges(rect.bottomLeft() + indent + lift, Qt::AlignLeft, face.bottom);
}

void Ink::distantBox(const QRectF& rect, const Caption& caption, const Look& look) const {
    drawBody(*this, rect, look, caption.folded);
    const auto style =
        painter.worldTransform().m11() < fartherZoom ? Lettering::Farther : Lettering::Far;
    lettering.draw(painter, style, look.swatch.text, rect.center(),
                   lettering.fitted(style, caption.distantName, rect.width() - 8),
                   Qt::AlignHCenter);
}

void Ink::frame(const QRectF& rect, const Group& group, bool inFull) const {
    const QColor hue = group.checkpoint                       ? colours.recompute
                       : group.kind == Scope::Kind::Custom    ? colours.highlight
                       : group.kind == Scope::Kind::Transform ? colours.accent
                                                              : colours.faintText;
    // Filling a frame that is larger than the view would repaint every pixel for each level.
    const bool vast = std::max(rect.width(), rect.height()) > 4000;
    painter.setPen(pen(mix(colours.canvas, hue, 0.55), 1));
    painter.setBrush(vast || group.repeats > 0 ? QBrush() : withAlpha(hue, 0.06));
    painter.drawRoundedRect(rect, 10, 10);
    const QString label = qs(group.label).simplified();
    if (!inFull) {
        if (painter.worldTransform().m11() >= fartherZoom)
            lettering.draw(painter, Lettering::Far, colours.faintText,
                           rect.topLeft() + QPointF(10, 16),
                           lettering.fitted(Lettering::Far, label, rect.width() - 20));
        return;
    }
    const QRectF line(rect.left() + Caption::inset, rect.top() + 3,
                      rect.width() - 2 * Caption::inset, Caption::line);
    drawFoldSign(*this, {line.left() + 5.5, line.center().y()}, false);
    heading(line.adjusted(Caption::foldSignRoom, 0, 0, 0), label, kindOfGroup(group),
            colours.mutedText);
}

} // namespace tapewalk::ui
