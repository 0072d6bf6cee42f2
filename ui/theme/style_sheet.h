#pragma once

#include "ui/theme/theme.h"

namespace tapewalk::ui {

/// The flat look of bars, docks, tabs and tables. A QLabel whose "role" property is "muted",
/// "heading", "warning" or "error" is styled to match.
QString styleSheetOf(const Theme& colours);

} // namespace tapewalk::ui
