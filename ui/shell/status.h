#pragma once

#include "ui/document/frame.h"

namespace tapewalk::ui {

class NoticeStack;

/// News that may come at any step: messages, a NaN, the text's error, progress, and menu tips.
void installStatus(Frame& frame, NoticeStack& stack);
/// Banners for what had to be assumed, a graph that cannot be run, and a file that cannot be read.
void installNotices(Frame& frame);

} // namespace tapewalk::ui
