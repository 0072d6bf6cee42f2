#pragma once

namespace tapewalk::ui {

class Frame;

/// Fills the Export menu.
void installExports(Frame& frame);

} // namespace tapewalk::ui
