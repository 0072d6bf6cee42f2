#pragma once

// The window's own features. Each adds its actions to the menus, and some to the top bar.

#include "ui/document/frame.h"

namespace tapewalk::ui {

/// Undo, redo and find.
void installEditing(Frame& frame);
/// Stepping and playing.
void installStepping(Frame& frame);
/// Breakpoints, continue and run-to-node.
void installBreakpoints(Frame& frame);
/// The derivative as a graph, further passes, and the seed.
void installDerivatives(Frame& frame);
/// The choices of notation and of digits.
void installNotation(Frame& frame);
/// The menu that brings ideas in, and takes them out.
void installIdeas(Frame& frame);

/// Puts an action on the top bar while the idea of debugging is shown. Its shortcut and its menu
/// item are always there.
void addDebuggingButton(Frame& frame, QAction* action, const QString& picture);

} // namespace tapewalk::ui
