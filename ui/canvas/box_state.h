#pragma once

#include "ui/canvas/marks.h"
#include "ui/canvas/moment.h"

namespace tapewalk::ui {

/// What has become of a drawing's boxes at a moment, and the looks and words that say so. All that
/// it is given must outlive it.
class BoxStates {
    Q_DECLARE_TR_FUNCTIONS(BoxStates)

public:
    BoxStates(const Drawing& drawing, const Moment& moment, const Theme& colours);

    /// Whether the box has had its first forward step; and its last backward step.
    bool hasRun(BoxId box) const;
    bool hasPassedBack(BoxId box) const;
    Look look(BoxId box) const;
    /// The most important comes first.
    std::vector<Badge> badges(BoxId box) const;

private:
    bool showsPlan() const { return m_moment.memory && m_moment.snapshot.plan(); }
    FoldTotal totalOf(BoxId box) const;
    /// Whether its values are dropped and computed again later in the walk.
    bool awaitsReplay(BoxId box) const;
    NodeState::Status statusOf(BoxId box) const;
    void addPlanOfNode(std::vector<Badge>& badges, BoxId box) const;
    void addPlanOfFold(std::vector<Badge>& badges, BoxId box) const;

    const Drawing& m_drawing;
    const Scene& m_scene;
    const Walk& m_walk;
    const Moment& m_moment;
    const Theme& m_colours;
};

} // namespace tapewalk::ui
