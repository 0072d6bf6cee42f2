#pragma once

#include "engine/tensor/tensor.h"
#include "ui/theme/theme.h"

#include <QImage>

namespace tapewalk::ui {

/// The rows and columns of the last two axes that are longer than 1. A vector is one row.
std::pair<Index, Index> firstMatrixOf(Shape shape);

/// A small picture of a tensor's first matrix, of at most `most` cells. It reads only the elements
/// that it shows. Null for an empty tensor.
QImage heatMapOf(const Tensor& tensor, const Theme& colours, QSize most = {12, 8});

} // namespace tapewalk::ui
