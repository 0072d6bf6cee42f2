#pragma once

#include "engine/session/gradient_flow.h"
#include "ui/document/panel.h"

class QLabel;

namespace tapewalk::ui {

class Plot;

/// The size of the finished adjoints along the graph's depth, where vanishing and exploding show.
class FlowPanel : public Panel {
    Q_OBJECT

public:
    explicit FlowPanel(Workbench& workbench);

protected:
    void refresh(Changes changes) override;

private:
    QString verdict() const;

    Plot* m_plot;
    QLabel* m_caption;
    GradientFlow m_flow;
};

} // namespace tapewalk::ui
