#pragma once

#include "engine/working/working.h"

namespace tapewalk {

/// Puts a part's sheets in the order and the orientation in which its op is best understood, with
/// their titles, the symbols between them, and a caption.
void arrange(WorkingPart& part);

} // namespace tapewalk
