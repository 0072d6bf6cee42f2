#pragma once

#include "ui/document/debugger.h"

#include <QAbstractTableModel>
#include <QSize>

namespace tapewalk::ui {

/// A row for each node on the tape, read at the debugger's cursor when it is asked for. It sorts
/// and filters by itself, which is much quicker than a proxy on 100,000 rows. A number has the
/// digits that the user has chosen, and six for Qt::EditRole.
class TapeModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column : std::uint8_t {
        Position,
        Node,
        Shape,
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

    /// What the values that are in memory come to, whatever the filter. It visits every node.
    struct Held {
        std::size_t values = 0;
        Index bytes = 0;
    };
    Held held() const;
    /// For a tensor's picture.
    void setPictureSize(QSize size) { m_pictureSize = size; }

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
    bool hasRow(const ComputeNode& node) const;
    void nameRows();
    QString derivativeHeading() const;
    QString textOf(NodeId node, int column, int digits = 6) const;
    QVariant pictureOf(NodeId node, int column) const;
    QString tipOf(NodeId node, int column) const;
    QVariant inkOf(NodeId node, int column) const;
    bool isFreed(NodeId node) const;

    const Debugger& m_debugger;
    std::shared_ptr<const Walk> m_walk;
    std::vector<NodeId> m_rows;
    std::vector<int> m_rowOf;
    /// The cells that the step at the cursor changed.
    std::set<std::pair<NodeId, int>> m_changed;
    /// By node. Empty for a very long tape, whose rows go by their labels.
    std::vector<std::string> m_names;
    QSize m_pictureSize{20, 14};
    QString m_filter;
    bool m_heldOnly = false;
    int m_sortColumn = Position;
    Qt::SortOrder m_order = Qt::AscendingOrder;
};

} // namespace tapewalk::ui
