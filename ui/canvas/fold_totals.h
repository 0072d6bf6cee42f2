#pragma once

#include "engine/debugger/walk.h"
#include "ui/layout/scene.h"

#include <unordered_map>

namespace tapewalk::ui {

/// What the nodes of a folded box add up to, after some step.
struct FoldTotal {
    /// Their resident buffers, pinned ones apart.
    Index bytes = 0;
    std::uint32_t recomputes = 0;
    std::uint32_t forwardSteps = 0;
    std::uint32_t backwardSteps = 0;
};

/// The totals of every folded box at every step, so that looking one up takes logarithmic time
/// however many nodes the box hides.
class FoldTotals {
public:
    FoldTotals() = default;
    FoldTotals(const Walk& walk, const Scene& scene);

    FoldTotal at(BoxId box, std::size_t step) const;
    FoldTotal atEnd(BoxId box) const { return at(box, SIZE_MAX); }

private:
    struct Entry {
        std::size_t step = 0;
        FoldTotal total;
    };

    std::unordered_map<BoxId, std::vector<Entry>> m_series;
};

} // namespace tapewalk::ui
