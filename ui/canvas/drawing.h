#pragma once

#include "ui/canvas/fold_totals.h"
#include "ui/layout/folding.h"
#include "ui/layout/graphviz.h"

namespace tapewalk::ui {

/// How the user wants a graph arranged.
struct Arrangement {
    Folding folding;
    Orientation orientation = Orientation::LeftToRight;

    bool operator==(const Arrangement&) const = default;
};

/// A walk, laid out: all that a picture needs but the moment. Immutable.
struct Drawing {
    std::shared_ptr<const Walk> walk;
    Arrangement arrangement;
    std::shared_ptr<const Outline> outline;
    std::shared_ptr<const Scene> scene;
    FoldTotals totals;

    /// The box that shows or hides a group: its own, or that of a folded group around it. None if
    /// the group is open.
    BoxId boxOf(GroupId group) const;
    /// The group's box, or else its first frame.
    QRectF rectOf(GroupId group) const;
};

/// Keeps what it can of `previous`, which may be null. It blocks, and throws what layOut() throws.
std::shared_ptr<const Drawing> makeDrawing(std::shared_ptr<const Walk> walk,
                                           const Arrangement& arrangement, Graphviz& graphviz,
                                           const Drawing* previous = nullptr,
                                           const std::stop_token& stop = {});

} // namespace tapewalk::ui
