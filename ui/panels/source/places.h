#pragma once

// Between places in the text and nodes of the graph.

#include "engine/debugger/walk.h"

#include <QTextCursor>

namespace tapewalk::ui {

/// A cursor that selects `place`, clamped to the text.
QTextCursor cursorOver(QTextDocument* text, SourceSpan place);
/// The name that a cursor is in or just after. May select nothing.
QTextCursor nameAround(QTextCursor cursor);

/// Where a node stands in `file`, if it does. The default file is the document.
SourceSpan placeIn(SourceFile file, const ComputeNode& node);

/// The node that the text at `cursor` stands for: a variable's, or the innermost expression's. Of
/// the many that a loop or a function makes, the one that ran last before `step`. May be none.
NodeId nodeUnder(const Walk& walk, const QTextCursor& cursor, std::size_t step,
                 SourceFile file = {});
/// The node that a whole line computes, chosen likewise.
NodeId nodeOfLine(const Walk& walk, std::uint32_t line, std::size_t step, SourceFile file = {});

} // namespace tapewalk::ui
