#pragma once

#include "ui/canvas/drawing.h"

namespace tapewalk::ui {

/// Finds places for numbers on wires, clear of boxes, of text and of each other.
class LabelPlacer {
public:
    /// Only what meets `area` is looked at.
    LabelPlacer(const Drawing& drawing, const Lettering& lettering, const QRectF& area);

    /// On the curve, near its end and off other wires if it can be. Null if there is no room.
    QRectF place(const QPainterPath& curve, QSizeF size, std::span<const QPointF> otherWires = {});

private:
    std::vector<QRectF> m_taken;
};

/// For each wire of a circuit, where its local derivative goes. Null for a wire that has none.
std::vector<QRectF> placeLocalDerivatives(const Drawing& drawing, const Lettering& lettering);

} // namespace tapewalk::ui
