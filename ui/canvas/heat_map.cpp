#include "ui/canvas/heat_map.h"

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {

std::pair<Index, Index> firstMatrixOf(Shape shape) {
    std::erase(shape, 1);
    return {shape.size() > 1 ? shape[shape.size() - 2] : 1, shape.empty() ? 1 : shape.back()};
}

QImage heatMapOf(const Tensor& tensor, const Theme& colours, QSize most) {
    if (tensor.size() == 0)
        return {};
    const auto [height, width] = firstMatrixOf(tensor.shape());
    const Index columns = std::min<Index>(width, most.width());
    const Index rows = std::min<Index>(height, most.height());
    std::vector<double> cells;
    double largest = 0;
    for (Index row = 0; row < rows; ++row) {
        for (Index column = 0; column < columns; ++column) {
            cells.push_back(tensor.at(row * height / rows * width + column * width / columns));
            largest =
                std::isfinite(cells.back()) ? std::max(largest, std::abs(cells.back())) : largest;
        }
    }
    QImage image(columns, rows, QImage::Format_RGB32);
    for (Index cell = 0; cell < rows * columns; ++cell)
        image.setPixelColor(cell % columns, cell / columns, colours.heat(cells[cell], largest));
    // Each cell is several pixels, so that viewers which smooth an image keep its edges.
    return image.scaled(columns * (96 / columns + 1), rows * (56 / rows + 1));
}

} // namespace tapewalk::ui
