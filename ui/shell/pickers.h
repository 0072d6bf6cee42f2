#pragma once

#include "ui/document/panel.h"

class QComboBox;
class QLabel;

namespace tapewalk::ui {

/// The toolbar's choices (mode, output or direction, strategy), and where the cursor is.
class Pickers : public Panel {
    Q_OBJECT

public:
    explicit Pickers(Workbench& workbench);

protected:
    void refresh(Changes changes) override;

private:
    QComboBox* addPicker(const QString& id, QLabel* label, const QString& tip);
    void showChoices();
    QString position() const;

    QComboBox* m_mode;
    QLabel* m_subjectLabel;
    QComboBox* m_subject;
    QComboBox* m_strategy;
    QLabel* m_position;
};

} // namespace tapewalk::ui
