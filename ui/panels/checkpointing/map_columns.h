#pragma once

#include "ui/panels/checkpointing/value_bands.h"

namespace tapewalk::ui {

/// Where the values lie across the recompute map. There are never more columns than can be seen, so
/// in a large graph one column stands for many values.
struct MapColumns {
    struct Column {
        /// Positions in RecomputeMap::values().
        std::size_t begin = 0;
        std::size_t end = 0;
        double left = 0;
        double right = 0;
    };

    MapColumns() = default;
    /// `em` is the size of the text.
    MapColumns(std::span<const ValueBand> bands, double left, double right, double em);

    /// The column that holds a position, and the one nearest to `x`. There must be a column.
    std::size_t holding(std::size_t position) const;
    std::size_t nearest(double x) const;

    std::vector<Column> columns;
    /// Whether each column is one value, with room for a symbol.
    bool roomy = true;

private:
    void divide(std::size_t begin, std::size_t end, double left, double width);
};

} // namespace tapewalk::ui
