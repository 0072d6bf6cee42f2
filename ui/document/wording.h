#pragma once

// What several panels say in the same words.

#include "engine/session/snapshot.h"

#include <QCoreApplication>

namespace tapewalk::ui {

struct Wording {
    Q_DECLARE_TR_FUNCTIONS(Wording)

public:
    /// "Start", "Forward", "Seed", "Recompute" or "Backward".
    static QString kind(Event::Kind kind);
    /// "Gradient" ("Adjoint" in the notation with bars) or "Tangent", and what that means.
    static QString derivative(Mode mode);
    static QString derivativeTip(Mode mode);
    /// "stored", "recomputed ×2", and what that means.
    static QString status(const NodeState& state);
    static QString statusTip(NodeState::Status status);
    /// Why a reading has no number. Empty if it has one.
    static QString absence(const Reading& reading, Facet facet);
    /// "from −1 to 2, mean 0.5, norm 3, 1 NaN".
    static QString spread(const Statistics& statistics);
    /// The number, small tensors in full, large ones by their range, or else absence().
    static QString contents(const Reading& reading, Facet facet);
    /// The steps from the cursor on that read a node's value: "backward v2, v5 and 3 more".
    static QString readers(const Snapshot& snapshot, NodeId node, std::size_t most);
    /// The same for a narrow column: "←h +2".
    static QString readersInBrief(const Snapshot& snapshot, NodeId node);
    /// Why a panel that works with all of a run's numbers cannot. Empty if it can.
    static QString lackOfNumbers(const Snapshot& snapshot);
    /// "Line 3: …".
    static QString fault(const Error& error);
    /// A node's label; for a node of a rule, its op's name.
    static QString label(const Walk& walk, NodeId node);
};

/// Six significant digits.
QString numberText(double value, int digits = 6);

} // namespace tapewalk::ui
