#pragma once

#include "engine/working/calculation.h"
#include "ui/working/board.h"

namespace tapewalk::ui {

/// The width that a part's curve or bars would like. Zero if it has neither.
double figureWidth(const Board& board, const WorkingPart& part);
/// The curve with its point and tangent, or the bars of probabilities against the label.
void addFigure(Board& board, const WorkingPart& part, const Calculation& calculation,
               const QRectF& room);

} // namespace tapewalk::ui
