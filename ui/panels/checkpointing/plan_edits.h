#pragma once

// The lab's changes to a document. Each is one edit of its `#:` lines, and one step of undo.

#include "ui/document/frame.h"

namespace tapewalk::ui {

enum class PinChoice : std::uint8_t { Unpinned, Keep, Drop };

void chooseStrategy(Workbench& workbench, CheckpointingStrategy strategy);
/// The strategy under which a budget counts: the present one, or else Auto.
CheckpointingStrategy budgetedStrategy(const Workbench& workbench);
/// No budget means the default one.
void chooseBudget(Workbench& workbench, CheckpointingStrategy strategy,
                  const std::optional<Budget>& budget);
/// Also chooses Revolve, unless the present strategy takes slots.
void chooseSlots(Workbench& workbench, Index slots);

/// Whether a node is one that a plan may drop, in a walk that is the text's.
bool canPin(const Workbench& workbench, NodeId node);
PinChoice pinOf(const Workbench& workbench, NodeId node);
/// Also chooses Manual. The first pin of a document starts from the plan that is shown.
void choosePin(Workbench& workbench, NodeId node, PinChoice choice);
/// Replaces the pins by those that store what the present plan stores, and chooses Manual.
void startFromPlan(Workbench& workbench);
void clearPins(Workbench& workbench);

/// Menu items and shortcuts for pinning the selection.
void installPinActions(Frame& frame);

} // namespace tapewalk::ui
