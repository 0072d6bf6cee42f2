#pragma once

#include "ui/theme/theme.h"

#include <QIcon>

namespace tapewalk::ui {

/// resources/icons/NAME.svg, drawn in one of the theme's colours. It follows a change of theme.
QIcon icon(const QString& name, QColor Theme::* colour = &Theme::text);

} // namespace tapewalk::ui
