#pragma once

#include "ui/canvas/lettering.h"
#include "ui/layout/scene.h"

#include <QCoreApplication>

namespace tapewalk::ui {

/// The words in a box that no step changes, and from which its size comes.
struct Caption {
    Q_DECLARE_TR_FUNCTIONS(Caption)

public:
    /// From a box's sides and its top to its text, and the sizes of what is in it.
    static constexpr double inset = 9;
    static constexpr double top = 6.5;
    static constexpr double line = 19;
    static constexpr double heatMapWidth = 26;
    static constexpr double foldSignRoom = 17;

    Caption(const JointGraph& joint, const Outline& outline, const Box& box);

    QSize boxSize(const Lettering& lettering) const;
    QSize tagSize(const Lettering& lettering) const;

    QString name;
    /// For a box seen from afar: the name, or the op if the name is made up.
    QString distantName;
    /// "= x1 · x2", or just the op if that is long; "input"; for a folded box, "24 nodes".
    QString detail;
    /// Empty for a scalar.
    QString shape;
    bool folded = false;
};

/// "a · b", "log(a)": the op on its operands, whose list is left out if it is long.
QString spelledWith(const ComputeNode& node, const std::function<QString(NodeId)>& nameOf);
/// "[8ᵇ×3]", with the dtype unless it is a float. Empty for a scalar.
QString shapeLabel(const ComputeNode& node);
/// "custom", "checkpoint", …: what sets a group apart. May be empty.
QString kindOfGroup(const Group& group);

} // namespace tapewalk::ui
