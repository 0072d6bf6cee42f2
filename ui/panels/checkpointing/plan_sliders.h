#pragma once

#include "ui/panels/checkpointing/lab.h"

#include <QWidget>

class QLineEdit;
class QSlider;

namespace tapewalk::ui {

/// The budget and the slots. A slider re-plans as it moves, and edits the document when it is let
/// go. Moving one chooses the strategy that it belongs to.
class PlanSliders : public QWidget {
    Q_OBJECT

public:
    explicit PlanSliders(Workbench& workbench);

    void refresh();

private:
    Index budgetAt(int position) const;
    PlanRequest requestAt(const QSlider* slider) const;
    void showNumbers(const QSlider* slider);
    void moved(QSlider* slider);
    void commit(QSlider* slider);
    void sendPreview();
    void takeTypedBudget();
    void takeTypedSlots();

    Workbench& m_workbench;
    QSlider* m_budget;
    QSlider* m_slots;
    QLineEdit* m_budgetText;
    QLineEdit* m_slotsText;
    Lab::Ranges m_ranges;
    /// A preview is left to finish, and only the latest position waits for it.
    bool m_previewing = false;
    std::optional<PlanRequest> m_waiting;
};

} // namespace tapewalk::ui
