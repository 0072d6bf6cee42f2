#include "ui/panels/checkpointing/map_columns.h"

#include <algorithm>

namespace tapewalk::ui {
namespace {

constexpr double narrowestMapColumn = 3;

} // namespace

MapColumns::MapColumns(std::span<const ValueBand> bands, double left, double right, double em) {
    if (bands.empty())
        return;
    const auto isApart = [&](std::size_t band) {
        return band > 0 && (bands[band].named || bands[band - 1].named ||
                            bands[band].open != bands[band - 1].open);
    };
    const double gap = 0.35 * em;
    const auto values = static_cast<double>(bands.back().end);
    const auto count = static_cast<double>(bands.size());
    double room = std::min(right - left, 5 * em * values);
    for (std::size_t band = 0; band < bands.size(); ++band)
        room -= isApart(band) ? gap : 0;
    if (room < count * narrowestMapColumn) {
        divide(0, bands.back().end, left, right - left);
    } else {
        // Each band is sure of some width, so that a lone value is not lost between large groups.
        const double each = room / values;
        const double least =
            std::max({each, narrowestMapColumn, std::min(0.7 * em, room / count / 2)});
        const double further = (room - count * least) / std::max(values - count, 1.0);
        for (std::size_t at = 0; at < bands.size(); ++at) {
            const ValueBand& band = bands[at];
            const double width = least + further * static_cast<double>(band.end - band.begin - 1);
            left += isApart(at) ? gap : 0;
            divide(band.begin, band.end, left, width);
            left += width;
        }
    }
    roomy = std::ranges::all_of(columns, [&](const Column& column) {
        return column.end == column.begin + 1 && column.right - column.left >= 0.9 * em;
    });
}

void MapColumns::divide(std::size_t begin, std::size_t end, double left, double width) {
    const std::size_t values = end - begin;
    const std::size_t parts = std::clamp<std::size_t>(
        static_cast<std::size_t>(std::max(width, 0.0) / narrowestMapColumn), 1, values);
    const double each = width / static_cast<double>(parts);
    for (std::size_t part = 0; part < parts; ++part) {
        const double x = left + each * static_cast<double>(part);
        columns.push_back(
            {begin + values * part / parts, begin + values * (part + 1) / parts, x, x + each});
    }
}

std::size_t MapColumns::holding(std::size_t position) const {
    return std::ranges::upper_bound(columns, position, {}, &Column::end) - columns.begin();
}

std::size_t MapColumns::nearest(double x) const {
    const std::size_t after =
        std::ranges::lower_bound(columns, x, {}, &Column::right) - columns.begin();
    return std::min(after, columns.size() - 1);
}

} // namespace tapewalk::ui
