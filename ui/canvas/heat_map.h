#pragma once

#include "engine/tensor/tensor.h"
#include "ui/theme/theme.h"

#include <QImage>

namespace tapewalk::ui {

/// A small picture of a tensor's first matrix, or of a vector as one row. It reads only the
/// elements that it shows. Null for an empty tensor.
QImage heatMapOf(const Tensor& tensor, const Theme& colours);

} // namespace tapewalk::ui
