#include "ui/panels/tape_panel.h"

#include "engine/tensor/number_text.h"
#include "ui/panels/controls.h"
#include "ui/panels/tape_model.h"
#include "ui/theme/text.h"

#include <QCheckBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QTableView>
#include <QVBoxLayout>

#include <array>
#include <numeric>

namespace tapewalk::ui {

TapePanel::TapePanel(Workbench& workbench)
    : Panel(workbench, Change::Cursor | Change::Selection | Change::Values | Change::Highlight |
                           Change::Theme),
      m_model(new TapeModel(workbench.debugger, this)), m_table(compactTable(tr("Tape"))),
      m_workspace(captionLabel()) {
    auto* filter = new QLineEdit;
    filter->setPlaceholderText(tr("Filter by name or op"));
    filter->setAccessibleName(filter->placeholderText());
    filter->setClearButtonEnabled(true);
    auto* held = new QCheckBox(tr("In memory"));
    held->setToolTip(tr("Lists only the values that the tape holds at this step."));
    const auto applyFilter = [=, this] { m_model->setFilter(filter->text(), held->isChecked()); };
    connect(filter, &QLineEdit::textChanged, this, applyFilter);
    connect(held, &QCheckBox::toggled, this, applyFilter);
    m_arrangeTimer.setSingleShot(true);
    connect(&m_arrangeTimer, &QTimer::timeout, m_model, &TapeModel::arrange);
    m_workspace->setToolTip(
        tr("The tape is one workspace, with a slot for each value and each derivative, and scratch "
           "for the widest list of operands. It grows when it must, and later runs reuse it."));
    setUpTable();

    QVBoxLayout* column = panelColumn(this);
    column->addWidget(controlRow({filter, held}, filter));
    column->addWidget(m_table, 1);
    column->addWidget(m_workspace);
    setFocusProxy(m_table);
}

void TapePanel::setUpTable() {
    m_table->setModel(m_model);
    m_table->setShowGrid(false);
    m_table->setSelectionBehavior(QAbstractItemView::SelectRows);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->verticalHeader()->hide();
    QHeaderView* header = m_table->horizontalHeader();
    header->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    header->setStretchLastSection(true);
    header->setSortIndicator(-1, Qt::AscendingOrder);
    m_table->setSortingEnabled(true);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& selected) {
                if (!m_following && !selected.isEmpty() && !isStale())
                    debugger().select(m_model->nodeAt(selected.first().top()));
            });
    connect(m_table, &QTableView::activated, this, [this](const QModelIndex& index) {
        const NodeId node = m_model->nodeAt(index.row());
        if (!debugger().runTo(node, Direction::Forwards))
            debugger().runTo(node, Direction::Backwards);
    });
    connect(m_model, &QAbstractItemModel::modelReset, this, &TapePanel::showSubject);
}

void TapePanel::refresh(Changes changes) {
    if (!walk())
        return;
    m_model->follow();
    // A long tape is put in order again only when the cursor rests.
    if (m_model->dependsOnCursor() && changes & (Change::Cursor | Change::Values))
        m_arrangeTimer.start(walk()->graph().size() > 10'000 ? 250 : 0);
    if (changes & Change::Plan)
        fitColumns();
    if (changes & (Change::Cursor | Change::Selection))
        showSubject();
    if (changes & Change::Values)
        describeWorkspace();
}

void TapePanel::resizeEvent(QResizeEvent* event) {
    Panel::resizeEvent(event);
    if (walk() && !isStale())
        fitColumns();
}

void TapePanel::fitColumns() {
    const QFontMetrics metrics = m_table->fontMetrics();
    QString name = tr("Node");
    QString number = "-0.0888888";
    const auto shorter = [](const QString& a, const QString& b) { return a.size() < b.size(); };
    for (int row = 0; row < m_model->rowCount(); row += 1 + m_model->rowCount() / 200) {
        const NodeId node = m_model->nodeAt(row);
        name = std::max(name, qs(walk()->names().label(node)), shorter);
        number = std::max(number, qs(toString(walk()->graph()[node].type.shape)) + ' ', shorter);
    }
    const std::array<QString, TapeModel::ColumnCount> widest{
        QString::number(std::max(m_model->rowCount(), 10)),
        name,
        number,
        number,
        walk()->plan().recomputeCount > 0 ? tr("recomputed ×8 ") : tr("unused "),
        walk()->plan().peakBytes < 1024 ? tr("Bytes") : "88.8 KiB",
        tr("Read by")};
    const int digit = metrics.horizontalAdvance('0');
    std::array<int, TapeModel::ColumnCount> widths{};
    std::ranges::transform(widest, widths.begin(), [&](const QString& text) {
        return std::min(metrics.horizontalAdvance(text) + 8, 14 * digit);
    });
    const int rowHeight = metrics.height() + 7;
    const bool scrolls = (m_model->rowCount() + 1) * rowHeight > m_table->height();
    const int room = width() - (scrolls ? m_table->verticalScrollBar()->sizeHint().width() : 0);
    for (const int column : {TapeModel::Slot, TapeModel::Bytes, TapeModel::NeededBy})
        if (std::reduce(widths.begin(), widths.end()) > room)
            widths[column] = 0;
    for (int column = 0; column < TapeModel::ColumnCount; ++column) {
        m_table->setColumnHidden(column, widths[column] == 0);
        m_table->setColumnWidth(column, widths[column]);
    }
    m_table->verticalHeader()->setDefaultSectionSize(rowHeight);
}

void TapePanel::showSubject() {
    const QScopedValueRollback following(m_following, true);
    if (const int row = m_model->rowOf(debugger().selection()); row >= 0)
        m_table->selectRow(row);
    else
        m_table->clearSelection();
    if (const int row = m_model->rowOf(debugger().subject()); row >= 0)
        m_table->scrollTo(m_model->index(row, std::max(m_table->columnAt(0), 0)));
}

void TapePanel::describeWorkspace() {
    if (!pipeline().values()) {
        m_workspace->setText(tr("Not run: the tape is shown from shapes alone."));
        return;
    }
    const ReverseTape::Usage usage = pipeline().values()->tapeUsage();
    m_workspace->setText(tr("%1 of %2 slots · scratch for %3 · arena %4\nRuns so far: %5 · reused "
                            "without growing: %6")
                             .arg(usage.slotsUsed)
                             .arg(usage.slotCapacity)
                             .arg(usage.widestOperandList)
                             .arg(qs(formatBytes(usage.arenaBytes)))
                             .arg(usage.loads)
                             .arg(usage.loads - usage.growths));
}

} // namespace tapewalk::ui
