#pragma once

#include "ui/export/export_source.h"

namespace tapewalk::ui {

/// One HTML file that steps through the walk, with its notes and questions. It loads nothing.
QByteArray webPage(const ExportSource& source);

} // namespace tapewalk::ui
