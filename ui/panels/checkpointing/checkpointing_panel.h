#pragma once

#include "ui/document/panel.h"
#include "ui/panels/checkpointing/lab.h"

class QLabel;
class QPushButton;
class QTreeWidget;

namespace tapewalk::ui {

class PlanSliders;
class ValueFate;

/// The lab's controls: every strategy in a table, the sliders, how good the present plan is, and
/// the pins.
class CheckpointingPanel : public Panel {
    Q_OBJECT

public:
    explicit CheckpointingPanel(Workbench& workbench);

protected:
    void refresh(Changes changes) override;

private:
    void makeTable();
    QWidget* makeButtons();
    void refreshTable();
    QString verdict() const;
    QString verdictOnPins(const Plan& plan) const;

    QLabel* m_placeholder;
    QWidget* m_contents;
    QTreeWidget* m_table = nullptr;
    PlanSliders* m_sliders;
    QLabel* m_verdict;
    QPushButton* m_start = nullptr;
    QPushButton* m_clear = nullptr;
    ValueFate* m_fate;
};

} // namespace tapewalk::ui
