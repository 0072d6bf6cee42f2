#pragma once

#include "ui/layout/piece.h"

#include <QByteArray>

#include <span>

namespace tapewalk::ui {

/// The piece in the DOT language. It holds generated ids and numbers, and none of the user's text.
QByteArray toDot(const Piece& piece);

/// Reads what `dot -Tplain` wrote for `pieces`. Throws an Error if anything is missing from it.
std::vector<Sketch> readPlain(const QByteArray& output, std::span<const Piece* const> pieces);

} // namespace tapewalk::ui
