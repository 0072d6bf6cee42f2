#pragma once

#include "engine/session/slope.h"
#include "ui/document/panel.h"

class QComboBox;
class QLabel;

namespace tapewalk::ui {

class Plot;

/// The output and its slope as one element of one input varies, with the tangent at today's value.
class SlopePanel : public Panel {
    Q_OBJECT

public:
    explicit SlopePanel(Workbench& workbench);

protected:
    void refresh(Changes changes) override;
    void hideEvent(QHideEvent* event) override;

private:
    void listInputs();
    void sweep();
    /// The last sample is at today's value.
    void present(const std::vector<SlopeSample>& samples, const QString& name);

    QComboBox* m_input;
    QComboBox* m_reach;
    Plot* m_outputs;
    Plot* m_slopes;
    QLabel* m_caption;
    /// What is swept, and around which value. The centre stays while the value is dragged nearby.
    QString m_swept;
    double m_centre = 0;
    Worker m_worker;
};

} // namespace tapewalk::ui
