#pragma once

#include "engine/debugger/math_style.h"

#include <QString>

namespace tapewalk::ui {

/// The notation and the digits that the user has chosen: at first ∂f/∂x, and four digits. Any
/// thread may ask.
MathStyle mathStyle();
/// Every widget then gets a QEvent::PaletteChange, which a Panel sees as Change::Theme.
void applyMathStyle(const MathStyle& style);

/// derivativeName() in that style, as plain text and for a Typeset.
QString derivativeText(const JointGraph& joint, NodeId node, std::optional<Index> element = {});
QString derivativeTex(const JointGraph& joint, NodeId node, std::optional<Index> element = {});

} // namespace tapewalk::ui
