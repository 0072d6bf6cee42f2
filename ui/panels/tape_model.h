#pragma once

#include "ui/document/debugger.h"

#include <QAbstractTableModel>

namespace tapewalk::ui {

/// A row for each slot of the tape, read at the debugger's cursor when it is asked for. It sorts
/// and filters by itself, which is much quicker than a proxy on 100,000 rows.
class TapeModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column : std::uint8_t {
        Slot,
        Node,
        Value,
        Derivative,
        State,
        Bytes,
        NeededBy,
        ColumnCount
    };

    explicit TapeModel(const Debugger& debugger, QObject* parent = nullptr);

    /// Catches up with the debugger, keeping the rows unless the graph is another.
    void follow();
    /// Keeps the rows whose path or op holds `text`, and with `heldOnly` those that are in memory.
    void setFilter(const QString& text, bool heldOnly);
    /// Whether the rows or their order depend on the cursor, so that arrange() has to follow it.
    bool dependsOnCursor() const;
    void arrange();

    NodeId nodeAt(int row) const { return m_rows[row]; }
    /// −1 if the node has no row.
    int rowOf(NodeId node) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    const Snapshot& snapshot() const { return m_debugger.snapshot(); }
    std::vector<NodeId> chosenRows() const;
    double sortKey(NodeId node) const;
    Index bytesOf(NodeId node) const;
    QString textOf(NodeId node, int column) const;
    QString tipOf(NodeId node, int column) const;
    QVariant inkOf(NodeId node, int column) const;
    bool isFreed(NodeId node) const;

    const Debugger& m_debugger;
    std::shared_ptr<const Walk> m_walk;
    std::vector<NodeId> m_rows;
    std::vector<int> m_rowOf;
    /// The cells that the step at the cursor changed.
    std::set<std::pair<NodeId, int>> m_changed;
    QString m_filter;
    bool m_heldOnly = false;
    int m_sortColumn = Slot;
    Qt::SortOrder m_order = Qt::AscendingOrder;
};

} // namespace tapewalk::ui
