#pragma once

#include "ui/document/frame.h"

namespace tapewalk::ui {

class NoticeStack;

/// Passing news: messages, the tips of menu items, the text's error, and progress.
void installStatus(Frame& frame, NoticeStack& stack);
/// Banners for what had to be assumed, a graph that cannot be run, and a file that cannot be read.
void installNotices(Frame& frame);

} // namespace tapewalk::ui
