#pragma once

namespace tapewalk::ui {

class Frame;

/// While an opened model is not yet saved as a `.tape` file, a strip says what was assumed for it,
/// and offers to set it up.
void installModelSetup(Frame& frame);

} // namespace tapewalk::ui
