#pragma once

#include "engine/checkpointing/plan_analysis.h"
#include "ui/document/panel.h"

#include <QAbstractTableModel>

class QTableView;
class QToolButton;

namespace tapewalk::ui {

class MemoryChart;

/// What is in memory at a plan's peak, largest first. The rows add up to the peak.
class PeakModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Name, Bytes, Share, ColumnCount };

    using QAbstractTableModel::QAbstractTableModel;

    const std::shared_ptr<const Walk>& walk() const { return m_walk; }
    /// Null empties it.
    void setWalk(std::shared_ptr<const Walk> walk);
    /// The node that a row is about. None for the inputs and the workspace.
    NodeId nodeAt(int row) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    /// Qt::UserRole gives a row's bytes.
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct Row {
        Index bytes = 0;
        TaskId buffer;
        /// Without a buffer: whether it is the pinned bytes, and not the workspace.
        bool pinned = false;
    };

    QString nameOf(const Row& row) const;
    QColor colourOf(const Row& row) const;

    std::shared_ptr<const Walk> m_walk;
    std::vector<Row> m_rows;
};

/// The memory curve, and below it on request the list of what makes its peak.
class MemoryPanel : public Panel {
    Q_OBJECT

public:
    explicit MemoryPanel(Workbench& workbench);

protected:
    void refresh(Changes changes) override;

private:
    void goToPeak();
    void refreshList();

    MemoryChart* m_chart;
    QToolButton* m_listButton;
    PeakModel* m_model;
    QTableView* m_list;
};

} // namespace tapewalk::ui
