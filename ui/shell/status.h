#pragma once

#include "ui/document/frame.h"

namespace tapewalk::ui {

/// The status bar: what is differentiated, messages, the text's error, and progress.
void installStatusBar(Frame& frame);
/// Banners for what had to be assumed, a graph that cannot be run, and a file that cannot be read.
void installNotices(Frame& frame);

} // namespace tapewalk::ui
