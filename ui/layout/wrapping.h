#pragma once

#include "ui/layout/piece.h"

namespace tapewalk::ui {

/// Breaks a placed piece into rows, like a line of text, so that it can be shown as large as
/// possible in `room`. It uses no more rows than it needs to fit with some room to spare, and
/// closes up the empty space that dot leaves. The piece has no ports.
PlacedPiece wrapPiece(const Piece& piece, const PlacedPiece& placed, QSizeF room);

} // namespace tapewalk::ui
