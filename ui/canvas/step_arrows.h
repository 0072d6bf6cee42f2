#pragma once

#include "ui/canvas/moment.h"

#include <optional>

namespace tapewalk::ui {

/// What the step at the cursor sends between two boxes.
struct StepArrow {
    /// From the operand's box to its reader's, whichever way the step goes.
    QPainterPath curve;
    /// The wire that it takes the place of.
    WireId wire;
    QRectF operand;
    bool reversed = false;
    Event::Kind kind = Event::Kind::Forward;
    /// The contribution or the operand's value, if that is a single number.
    std::optional<double> number;
    /// Whether a question hides it.
    bool hidden = false;
};

/// None for a step that stays within a folded box.
std::vector<StepArrow> arrowsOfStep(const Drawing& drawing, const Moment& moment);

} // namespace tapewalk::ui
