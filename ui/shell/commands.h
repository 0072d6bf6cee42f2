#pragma once

// The window's own features. Each adds its actions to the menus, and some to the toolbar.

#include "ui/document/frame.h"

class QToolBar;

namespace tapewalk::ui {

/// Undo, redo and find.
void installEditing(Frame& frame);
/// Stepping and playing.
void installStepping(Frame& frame, QToolBar& toolBar);
/// Breakpoints, continue and run-to-node.
void installBreakpoints(Frame& frame, QToolBar& toolBar);
/// The derivative as a graph, further passes, and the seed.
void installDerivatives(Frame& frame);
/// The choices of notation and of digits.
void installNotation(Frame& frame);

/// Gives an action an icon and a tooltip with its shortcut, and puts it on the toolbar.
void addButton(QToolBar& toolBar, QAction* action, const QString& picture);

} // namespace tapewalk::ui
