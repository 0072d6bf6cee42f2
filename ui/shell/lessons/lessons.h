#pragma once

#include "ui/document/frame.h"

namespace tapewalk::ui {

class StoryStrip;

/// The Lessons menu, the welcome page, notes and questions, and the lessons' deliberate faults.
void installLessons(Frame& frame);
/// Adds the commands that write notes and questions.
void installAuthoring(Frame& frame);
void installPresenting(Frame& frame, StoryStrip& story);
void installHelp(Frame& frame);

} // namespace tapewalk::ui
