#include "ui/panels/checkpointing/value_bands.h"

namespace tapewalk::ui {
namespace {

/// For each group, the band that its own values lie in, but for its positions.
std::vector<ValueBand> bandsOfGroups(const Outline& outline, const Folding& folding) {
    const std::vector<bool> folded = folding.apply(outline);
    std::vector<ValueBand> bands(outline.groups.size());
    for (std::size_t index = 1; index < bands.size(); ++index) {
        const GroupId group(index);
        const GroupId parent = outline[group].parent;
        ValueBand& band = bands[index] = bands[parent.index()];
        if (band.folded == parent && outline[parent].repeats > 0)
            band.named = group;
        else if (!band.folded && folded[index])
            band.named = band.folded = group;
        else if (!band.folded)
            band.open = group;
    }
    return bands;
}

} // namespace

std::vector<ValueBand> valueBands(const RecomputeMap& map, const Outline* outline,
                                  const Folding& folding) {
    const std::vector<ValueBand> ofGroups =
        outline ? bandsOfGroups(*outline, folding) : std::vector<ValueBand>();
    std::vector<ValueBand> bands;
    for (std::size_t at = 0; at < map.values().size(); ++at) {
        const GroupId group = outline ? (*outline)[map.values()[at]] : GroupId();
        ValueBand band = group ? ofGroups[group.index()] : ValueBand();
        if (bands.empty() || !band.named || bands.back().named != band.named) {
            band.begin = at;
            bands.push_back(band);
        }
        bands.back().end = at + 1;
    }
    return bands;
}

} // namespace tapewalk::ui
