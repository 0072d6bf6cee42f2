#pragma once

#include "ui/export/export_source.h"

namespace tapewalk::ui {

/// The whole forward graph in the DOT language, with scopes as clusters, and the values, adjoints
/// and states of the source's moment.
QByteArray dotDocument(const ExportSource& source);

} // namespace tapewalk::ui
