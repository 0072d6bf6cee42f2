#pragma once

#include "engine/working/calculation.h"
#include "ui/working/board.h"

namespace tapewalk::ui {

/// A scalar step: its value, and for each derivative a line of the chain rule,
/// incoming derivative × local derivative. A function of one number also gets its curve.
void addChainRule(Board& board, const Working& working, const QRectF& room);

/// A calculation on one line, with as many terms as fit in `width`.
Board::Text calculationLine(const Board& board, const WorkingPart& part,
                            const Calculation& calculation, int pixels, double width);

} // namespace tapewalk::ui
