#pragma once

#include "engine/session/descent.h"
#include "ui/document/panel.h"

class QLabel;
class QLineEdit;
class QPushButton;

namespace tapewalk::ui {

class Plot;

/// Gradient descent on the text's own inputs, with the loss after each update. An update is an
/// edit, so undo goes back along the curve.
class DescentPanel : public Panel {
    Q_OBJECT

public:
    explicit DescentPanel(Workbench& workbench);

protected:
    void refresh(Changes changes) override;

private:
    /// Why no update can be made from here. Empty if one can.
    QString obstacle() const;
    void recordLoss();
    void descend(int updates);
    void makeUpdate();
    void stop(const QString& reason);

    QLineEdit* m_rate;
    QPushButton* m_once;
    QPushButton* m_many;
    Plot* m_plot;
    QLabel* m_caption;
    DescentHistory m_history;
    std::weak_ptr<const Problem> m_recorded;
    int m_updatesLeft = 0;
    bool m_merge = false;
    Worker m_worker;
};

} // namespace tapewalk::ui
