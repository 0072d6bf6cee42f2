#pragma once

#include "engine/session/parameter_table.h"
#include "ui/document/panel.h"

class QLabel;
class QTreeWidget;

namespace tapewalk::ui {

/// A row for each parameter, with the size of its gradient. Choosing a row selects the node.
class ParametersPanel : public Panel {
    Q_OBJECT

public:
    enum Column : std::uint8_t { Name, Norm, Zeros, Ratio };

    explicit ParametersPanel(Workbench& workbench);

protected:
    void refresh(Changes changes) override;

private:
    void fill(const std::vector<ParameterRow>& rows);

    QTreeWidget* m_tree;
    QLabel* m_caption;
    /// The run that the rows are of.
    std::weak_ptr<ValueCache> m_values;
    Worker m_worker;
};

} // namespace tapewalk::ui
