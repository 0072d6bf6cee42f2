#pragma once

#include "engine/debugger/jacobian.h"
#include "ui/document/panel.h"

class QLabel;
class QPushButton;

namespace tapewalk::ui {

class NumberGrid;

/// The Jacobian, filled one sweep at a time: by rows in reverse mode, by columns in forward mode.
class JacobianPanel : public Panel {
    Q_OBJECT

public:
    explicit JacobianPanel(Workbench& workbench);

protected:
    void refresh(Changes changes) override;

private:
    Index mostSweeps() const;
    void fillTo(Index count);
    void present(Jacobian jacobian);
    void describeProgress();
    /// The sweep that the window is walking, if its seed is that of one.
    std::optional<Index> walkedSweep() const;
    void walkSweep(Index sweep);

    QPushButton* m_next;
    QPushButton* m_all;
    NumberGrid* m_grid;
    QLabel* m_caption;
    Jacobian m_jacobian;
    Index m_wanted = 1;
    Worker m_worker;
};

} // namespace tapewalk::ui
