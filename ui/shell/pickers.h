#pragma once

#include "ui/document/panel.h"

class QComboBox;
class QLabel;
class QMenu;
class QToolButton;

namespace tapewalk::ui {

/// The rest of the top bar: where the cursor is, and those choices (mode, output or input,
/// strategy, comparisons) that the document has reached.
class Pickers : public Panel {
    Q_OBJECT

public:
    Pickers(Workbench& workbench, QMenu& comparisons, QMenu& panels);

protected:
    void refresh(Changes changes) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QComboBox* addPicker(const QString& id, const QString& tip, QLabel* label);
    QToolButton* addMenuButton(QMenu& menu, const QString& picture, const QString& tip);
    void showChoices();
    void showObjective();
    QString position() const;

    QLabel* m_position;
    QLabel* m_objective;
    QLabel* m_modeLabel;
    QLabel* m_subjectLabel;
    QLabel* m_strategyLabel;
    QComboBox* m_mode;
    QComboBox* m_subject;
    QComboBox* m_strategy;
    QToolButton* m_compare;
};

} // namespace tapewalk::ui
