#pragma once

#include "ui/document/workbench.h"

#include <QWidget>

class QButtonGroup;
class QLabel;

namespace tapewalk::ui {

/// What the plan does with the selected value, why, and who reads it; and its pin.
class ValueFate : public QWidget {
    Q_OBJECT

public:
    explicit ValueFate(Workbench& workbench);

    /// There must be a walk.
    void refresh();

private:
    void describe(const Walk& walk, NodeId node);
    void describeBuffer(const Walk& walk, NodeId node, TaskId buffer);
    static QString readerLinks(const Walk& walk, NodeId value, Event::Kind kind);

    Workbench& m_workbench;
    QLabel* m_heading;
    QLabel* m_reason;
    QLabel* m_readers;
    QButtonGroup* m_pins;
};

} // namespace tapewalk::ui
