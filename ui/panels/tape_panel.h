#pragma once

#include "ui/document/panel.h"

class QLabel;
class QTableView;

namespace tapewalk::ui {

class TapeModel;

/// The tape as a table, above a line about what is in memory. The figures of the workspace that
/// holds it are a click away.
class TapePanel : public Panel {
    Q_OBJECT

public:
    explicit TapePanel(Workbench& workbench);

protected:
    void refresh(Changes changes) override;
    bool event(QEvent* event) override;

private:
    void setUpTable();
    /// Those that matter least give way in a narrow panel.
    void fitColumns();
    void showSubject();
    void describeMemory();
    void describeWorkspace();

    TapeModel* m_model;
    QTableView* m_table;
    QLabel* m_memory;
    QLabel* m_workspace;
    QTimer m_arrangeTimer;
    bool m_following = false;
};

} // namespace tapewalk::ui
