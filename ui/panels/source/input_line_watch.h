#pragma once

#include "ui/document/workbench.h"

namespace tapewalk::ui {

/// At the first edit of the code, ties each untied `#: input` line to the code as it was, so that
/// an edit of that input wins. It lasts as long as `owner`.
void watchInputLines(Workbench& workbench, QObject* owner);

} // namespace tapewalk::ui
