#pragma once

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
    /// The node with the largest derivative at one depth.
    struct Largest {
        NodeId node;
        double norm = 0;
    };

    void measure();
    QString verdict() const;

    Plot* m_plot;
    QLabel* m_caption;
    /// For each primal node, the length of the longest path to it from a leaf.
    std::vector<std::uint32_t> m_depths;
    std::vector<Largest> m_largest;
};

} // namespace tapewalk::ui
