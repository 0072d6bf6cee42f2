#pragma once

#include "ui/layout/scene.h"

#include <QCoreApplication>
#include <QStringList>

namespace tapewalk::ui {

/// The words for a box that no step changes.
struct Caption {
    Q_DECLARE_TR_FUNCTIONS(Caption)

public:
    Caption(const JointGraph& joint, const Outline& outline, const Box& box);

    /// What may follow the name, from the longest to the shortest.
    QStringList asides() const;

    /// Its variable's or its group's, or else its expression.
    QString name;
    /// "= x1 · x2"; "input"; for a folded box, "24 nodes". Empty if the name says as much.
    QString detail;
    /// The expression with only named operands and numbers in it, "… + b"; and the op alone.
    QString brief;
    QString op;
    /// For a circuit: "×", "+1", "1/x".
    QString symbol;
    /// Empty for a scalar.
    QString shape;
    /// Whether the name is no expression.
    bool named = true;
    bool folded = false;
};

/// "a · b", "log(a)": the op on its operands, whose list is left out if it is long.
QString spelledWith(const ComputeNode& node, const std::function<QString(NodeId)>& nameOf);
/// "8ᵇ×3", or "length 8", which nobody takes for a value. Empty for a scalar.
QString shapeLabel(const ComputeNode& node);
/// "custom", "checkpoint", …: what sets a group apart. May be empty.
QString kindOfGroup(const Group& group);

} // namespace tapewalk::ui
