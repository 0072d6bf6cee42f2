#pragma once

#include "ui/working/sheet_grid.h"

namespace tapewalk::ui {

/// Sets a part's tensors side by side in `room`, with its figure. Where they stand depends on the
/// part and the room alone, so nothing moves under the pointer. A tensor that is too large shows
/// the cells around those that are lit, as near as may be to the view in `before`.
///
/// It gives a grid for each sheet, but for the last ones if there is no room for them.
std::vector<SheetGrid> addSheets(Board& board, const WorkingPart& part,
                                 const Calculation* calculation, const QRectF& room,
                                 std::span<const SheetGrid> before);

} // namespace tapewalk::ui
