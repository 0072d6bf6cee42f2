#include "ui/panels/checkpointing/memory_panel.h"

#include "engine/tensor/number_text.h"
#include "ui/panels/checkpointing/lab.h"
#include "ui/panels/checkpointing/memory_chart.h"
#include "ui/panels/controls.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QHeaderView>
#include <QTableView>
#include <QToolButton>
#include <QVBoxLayout>

#include <algorithm>

namespace tapewalk::ui {

void PeakModel::setWalk(std::shared_ptr<const Walk> walk) {
    beginResetModel();
    m_walk = std::move(walk);
    m_rows.clear();
    if (m_walk) {
        const Plan& plan = m_walk->plan();
        Index rest = plan.peakBytes - plan.pinnedBytes;
        for (const TaskId id : liveAfter(m_walk->workload(), plan, plan.peakAction)) {
            m_rows.push_back({m_walk->workload()[id].bytes, id});
            rest -= m_rows.back().bytes;
        }
        for (const Row& row : {Row{plan.pinnedBytes, {}, true}, Row{rest}}) {
            if (row.bytes > 0)
                m_rows.insert(
                    std::ranges::lower_bound(m_rows, row.bytes, std::greater(), &Row::bytes), row);
        }
    }
    endResetModel();
}

NodeId PeakModel::nodeAt(int row) const {
    const TaskId buffer = m_rows[row].buffer;
    return buffer ? contentsOf(m_walk->joint(), m_walk->workload(), buffer).node : NodeId();
}

int PeakModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int PeakModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QString PeakModel::nameOf(const Row& row) const {
    if (!row.buffer)
        return row.pinned ? tr("inputs and constants") : tr("the running operation's workspace");
    return qs(contentsOf(m_walk->joint(), m_walk->workload(), row.buffer).name);
}

QColor PeakModel::colourOf(const Row& row) const {
    if (!row.buffer)
        return row.pinned ? theme().pinned : theme().border;
    const NodeId node = m_walk->workload()[row.buffer].node;
    return m_walk->joint().primal[node.index()] ? theme().activations : theme().gradients;
}

QVariant PeakModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Row& row = m_rows[index.row()];
    if (role == Qt::UserRole)
        return static_cast<qint64>(row.bytes);
    if (index.column() == Name) {
        if (role == Qt::DecorationRole)
            return colourOf(row);
        if (role == Qt::ToolTipRole)
            return plainTip(nameOf(row));
        return role == Qt::DisplayRole ? nameOf(row) : QVariant();
    }
    if (role == Qt::TextAlignmentRole)
        return (Qt::AlignRight | Qt::AlignVCenter).toInt();
    if (role != Qt::DisplayRole)
        return {};
    return index.column() == Bytes ? qs(formatBytes(row.bytes))
                                   : shareText(row.bytes, m_walk->plan().peakBytes);
}

QVariant PeakModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal)
        return {};
    if (role == Qt::TextAlignmentRole)
        return ((section == Name ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter).toInt();
    const QStringList names{tr("In memory at the peak"), tr("Size"), tr("Share")};
    return role == Qt::DisplayRole ? names.value(section) : QVariant();
}

MemoryPanel::MemoryPanel(Workbench& workbench)
    : Panel(workbench, Change::Values | Change::Cursor),
      m_chart(new MemoryChart(workbench.debugger)), m_listButton(new QToolButton),
      m_model(new PeakModel(this)), m_list(compactTable(tr("In memory at the peak"))) {
    m_listButton->setText(tr("List the peak"));
    m_listButton->setCheckable(true);

    m_list->setModel(m_model);
    m_list->setShowGrid(false);
    m_list->setIconSize({9, 9});
    m_list->setTextElideMode(Qt::ElideMiddle);
    m_list->setSelectionBehavior(QAbstractItemView::SelectRows);
    m_list->setSelectionMode(QAbstractItemView::SingleSelection);
    m_list->verticalHeader()->hide();
    m_list->horizontalHeader()->setSectionResizeMode(PeakModel::Name, QHeaderView::Stretch);

    m_list->hide();

    QVBoxLayout* column = panelColumn(this);
    column->addWidget(m_chart, 1);
    column->addWidget(controlRow({m_listButton}));
    column->addWidget(m_list, 1);

    connect(m_chart, &MemoryChart::peakClicked, this, &MemoryPanel::goToPeak);
    connect(m_listButton, &QToolButton::toggled, this, &MemoryPanel::refreshList);
    connect(m_list->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& current) {
                if (current.isValid() && !isStale())
                    debugger().select(m_model->nodeAt(current.row()));
            });
}

void MemoryPanel::refresh(Changes) {
    m_chart->follow();
    m_listButton->setVisible(m_chart->hasPicture());
    refreshList();
}

void MemoryPanel::goToPeak() {
    debugger().setPlaying(false);
    debugger().setCursor({debugger().walk()->timeline().peakStep()});
    m_listButton->setChecked(true);
}

void MemoryPanel::refreshList() {
    const auto listed = m_listButton->isChecked() && m_chart->hasPicture() ? walk() : nullptr;
    m_list->setVisible(listed != nullptr);
    const int digit = fontMetrics().horizontalAdvance('8');
    m_list->setColumnWidth(PeakModel::Bytes, 10 * digit);
    m_list->setColumnWidth(PeakModel::Share, 7 * digit);
    if (m_model->walk() != listed)
        m_model->setWalk(listed);
}

} // namespace tapewalk::ui
