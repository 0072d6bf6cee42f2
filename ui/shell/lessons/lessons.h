#pragma once

#include "ui/document/frame.h"

namespace tapewalk::ui {

/// The Lessons menu, the welcome page, notes and questions, and the lessons' deliberate faults.
void installLessons(Frame& frame);
/// Adds the commands that write notes and questions.
void installAuthoring(Frame& frame);
void installPresenting(Frame& frame);
void installHelp(Frame& frame);

} // namespace tapewalk::ui
