#pragma once

#include "ui/document/workbench.h"

namespace tapewalk::testing {

/// The path of a file under tests/data/cases: "core/baydin.tape".
QString casePath(const QString& relative);
/// Handles events until the pipeline is idle and the views have refreshed. False after a minute.
bool settle(ui::Workbench& workbench);
/// Each opens a document and settles. False unless there is then a walk and no error.
bool openCase(ui::Workbench& workbench, const QString& relative);
bool openText(ui::Workbench& workbench, const std::string& text);
NodeId nodeAt(const ui::Workbench& workbench, const std::string& path);

} // namespace tapewalk::testing
