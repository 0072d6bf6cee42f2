#pragma once

#include <QString>

namespace tapewalk::ui {

/// The text of a file of resources/export.
QString exportResource(const QString& name);

} // namespace tapewalk::ui
