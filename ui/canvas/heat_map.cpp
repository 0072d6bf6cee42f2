#include "ui/canvas/heat_map.h"

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {

QImage heatMapOf(const Tensor& tensor, const Theme& colours) {
    constexpr Index mostColumns = 12;
    constexpr Index mostRows = 8;
    /// Each cell is several pixels, so that viewers which smooth an image keep its edges.
    constexpr QSize pixels(96, 56);
    if (tensor.size() == 0)
        return {};
    Shape extents = tensor.shape();
    std::erase(extents, 1);
    const Index width = extents.empty() ? 1 : extents.back();
    const Index height = extents.size() > 1 ? extents[extents.size() - 2] : 1;
    const Index columns = std::min(width, mostColumns);
    const Index rows = std::min(height, mostRows);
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
    return image.scaled(pixels);
}

} // namespace tapewalk::ui
