#pragma once

#include "engine/session/recompute_map.h"
#include "ui/layout/folding.h"

namespace tapewalk::ui {

/// What one box of the graph is to the recompute map: a value, or the values of a folded group. A
/// folded run of blocks has a band for each block.
struct ValueBand {
    /// Positions in RecomputeMap::values().
    std::size_t begin = 0;
    std::size_t end = 0;
    /// The group that it is called after. None for a single value.
    GroupId named;
    /// The outermost folded group around it, if any.
    GroupId folded;
    /// The innermost open group around it, other than the whole graph.
    GroupId open;
};

/// Without an outline, each value is a band.
std::vector<ValueBand> valueBands(const RecomputeMap& map, const Outline* outline,
                                  const Folding& folding);

} // namespace tapewalk::ui
