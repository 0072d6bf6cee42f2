#pragma once

#include "ui/document/panel.h"

class QLabel;
class QLineEdit;
class QPushButton;

namespace tapewalk::ui {

class Plot;

/// Gradient descent on the text's own inputs, with the loss after each step. A step is an edit, so
/// undo goes back along the curve.
class DescentPanel : public Panel {
    Q_OBJECT

public:
    explicit DescentPanel(Workbench& workbench);

protected:
    void refresh(Changes changes) override;

private:
    struct Visit {
        std::size_t textHash = 0;
        double loss = 0;
    };

    /// Why no step can be taken from here. Empty if one can.
    QString obstacle() const;
    void recordLoss();
    void descend(int steps);
    void takeStep();
    void stop(const QString& reason);

    QLineEdit* m_rate;
    QPushButton* m_once;
    QPushButton* m_many;
    Plot* m_plot;
    QLabel* m_caption;
    std::vector<Visit> m_visits;
    std::size_t m_at = 0;
    std::weak_ptr<const Problem> m_recorded;
    /// The hash of the text that the last step wrote, until its loss is known.
    std::optional<std::size_t> m_awaited;
    int m_stepsLeft = 0;
    bool m_merge = false;
    Worker m_worker;
};

} // namespace tapewalk::ui
