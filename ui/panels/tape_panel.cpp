#include "ui/panels/tape_panel.h"

#include "engine/tensor/number_text.h"
#include "ui/document/wording.h"
#include "ui/panels/controls.h"
#include "ui/panels/tape_model.h"
#include "ui/theme/notation.h"
#include "ui/theme/text.h"

#include <QCheckBox>
#include <QEvent>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QTableView>
#include <QToolButton>
#include <QVBoxLayout>

#include <algorithm>
#include <array>
#include <numeric>

namespace tapewalk::ui {

TapePanel::TapePanel(Workbench& workbench)
    : Panel(workbench, Change::Cursor | Change::Selection | Change::Values | Change::Highlight |
                           Change::Theme),
      m_model(new TapeModel(workbench.debugger, this)), m_table(compactTable(tr("Tape"))),
      m_memory(plainLabel({}, "muted")), m_workspace(captionLabel()) {
    auto* filter = new QLineEdit;
    filter->setPlaceholderText(tr("Filter by name"));
    filter->setAccessibleName(filter->placeholderText());
    filter->setClearButtonEnabled(true);
    auto* held = new QCheckBox(tr("In memory"));
    held->setToolTip(tr("Lists only the values that are in memory at this step."));
    const auto applyFilter = [=, this] { m_model->setFilter(filter->text(), held->isChecked()); };
    connect(filter, &QLineEdit::textChanged, this, applyFilter);
    connect(held, &QCheckBox::toggled, this, applyFilter);
    m_arrangeTimer.setSingleShot(true);
    connect(&m_arrangeTimer, &QTimer::timeout, m_model, &TapeModel::arrange);
    m_memory->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_workspace->setObjectName("workspace");
    m_workspace->hide();
    auto* details = new QToolButton;
    details->setText(tr("Workspace"));
    details->setToolTip(
        tr("Shows how large the tape's workspace is, and how often it was reused."));
    details->setCheckable(true);
    details->setFocusPolicy(Qt::TabFocus);
    connect(details, &QToolButton::toggled, m_workspace, &QWidget::setVisible);
    setUpTable();

    QVBoxLayout* column = panelColumn(this);
    column->addWidget(controlRow({filter, held}, filter));
    column->addWidget(m_table, 1);
    column->addWidget(controlRow({m_memory, details}, m_memory));
    column->addWidget(m_workspace);
    setFocusProxy(m_table);
}

void TapePanel::setUpTable() {
    m_table->setModel(m_model);
    m_table->setShowGrid(false);
    m_table->setTextElideMode(Qt::ElideMiddle);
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
    if (changes & (Change::Plan | Change::Theme))
        fitColumns();
    if (changes & (Change::Cursor | Change::Values))
        describeMemory();
    if (changes & (Change::Cursor | Change::Selection))
        showSubject();
    if (changes & Change::Values)
        describeWorkspace();
}

bool TapePanel::event(QEvent* event) {
    const bool handled = Panel::event(event);
    if ((event->type() == QEvent::Resize || event->type() == QEvent::FontChange) && walk() &&
        !isStale())
        fitColumns();
    return handled;
}

void TapePanel::fitColumns() {
    using enum TapeModel::Column;
    const QFontMetrics metrics = fontMetrics();
    const int padding = 10;
    std::array<int, ColumnCount> widths{};
    const auto makeRoom = [&](int column, const QString& text, int more = 0) {
        widths[column] = std::max(widths[column], metrics.horizontalAdvance(text) + padding + more);
    };
    bool tensors = false;
    for (int row = 0; row < m_model->rowCount(); row += 1 + m_model->rowCount() / 400) {
        tensors |= !walk()->graph()[m_model->nodeAt(row)].type.shape.empty();
        for (const int column : {Position, Node, Shape, Bytes})
            makeRoom(column, m_model->index(row, column).data().toString());
    }
    for (int column = 0; column < ColumnCount; ++column)
        makeRoom(column, m_model->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString());
    const QSize picture(metrics.height() * 9 / 7, metrics.height());
    m_model->setPictureSize(picture);
    const QString digits(mathStyle().digits, u'8');
    for (const int column : {Value, Derivative})
        makeRoom(column, (tensors ? tr("norm 0.") : "-0.0") + digits,
                 tensors ? picture.width() + 4 : 0);
    makeRoom(State, Wording::status({.status = NodeState::Status::Pinned}));
    if (walk()->plan().recomputeCount > 0)
        makeRoom(State,
                 Wording::status({.status = NodeState::Status::Recomputed, .recomputes = 8}));
    widths[Shape] *= tensors;

    const int rowHeight = metrics.height() + 7;
    // Room for a scroll bar is always left, so that the columns do not depend on the rows.
    const int room = width() - m_table->verticalScrollBar()->sizeHint().width();
    const auto excess = [&] { return std::reduce(widths.begin(), widths.end()) - room; };
    for (const int column : {Position, Bytes, NeededBy})
        if (excess() > 0)
            widths[column] = 0;
    // Then numbers lose digits, and last of all the names are shortened.
    const int fewerDigits = metrics.horizontalAdvance(digits.mid(2));
    const int squeeze = std::clamp((excess() + 1) / 2, 0, fewerDigits);
    widths[Value] -= squeeze;
    widths[Derivative] -= squeeze;
    if (excess() > 0 && tensors && widths[Node] - excess() < 12 * metrics.averageCharWidth())
        widths[Shape] = 0;
    widths[Node] = std::max(widths[Node] - std::max(excess(), 0), 3 * padding);
    for (int column = 0; column < ColumnCount; ++column) {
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

void TapePanel::describeMemory() {
    constexpr std::size_t mostToCount = 5000;
    const std::span<const Memory> memory = snapshot().memory();
    if (memory.empty())
        return m_memory->setText(tr("Hidden until you answer"));
    if (walk()->graph().size() > mostToCount) {
        const Memory& now = memory[debugger().cursor().step];
        return m_memory->setText(
            tr("%1 of values in memory").arg(qs(formatBytes(now.pinned + now.activations))));
    }
    const TapeModel::Held held = m_model->held();
    m_memory->setText(
        (held.values == 1 ? tr("%1 value in memory (%2)") : tr("%1 values in memory (%2)"))
            .arg(QString::number(held.values), qs(formatBytes(held.bytes))));
}

void TapePanel::describeWorkspace() {
    if (!pipeline().values()) {
        m_workspace->setText(tr("The graph has not been run, so there is no workspace."));
        return;
    }
    const ReverseTape::Usage usage = pipeline().values()->tapeUsage();
    m_workspace->setText(tr("The tape is one workspace of %1, which later runs reuse.\n"
                            "Entries for values and derivatives: %2 used of %3\n"
                            "Most operands of one operation: %4\n"
                            "Runs so far: %5, of which %6 needed no new memory")
                             .arg(qs(formatBytes(usage.arenaBytes)))
                             .arg(usage.slotsUsed)
                             .arg(usage.slotCapacity)
                             .arg(usage.widestOperandList)
                             .arg(usage.loads)
                             .arg(usage.loads - usage.growths));
}

} // namespace tapewalk::ui
