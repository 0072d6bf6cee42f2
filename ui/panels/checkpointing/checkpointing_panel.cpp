#include "ui/panels/checkpointing/checkpointing_panel.h"

#include "engine/tensor/number_text.h"
#include "ui/panels/checkpointing/plan_edits.h"
#include "ui/panels/checkpointing/plan_sliders.h"
#include "ui/panels/checkpointing/value_fate.h"
#include "ui/panels/controls.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace tapewalk::ui {

CheckpointingPanel::CheckpointingPanel(Workbench& workbench)
    : Panel(workbench, Change::Text | Change::Values | Change::Cursor | Change::Selection |
                           Change::Error | Change::Theme),
      m_placeholder(captionLabel()), m_contents(new QWidget), m_sliders(new PlanSliders(workbench)),
      m_verdict(captionLabel()), m_fate(new ValueFate(workbench)) {
    makeTable();
    m_verdict->setAccessibleName(tr("How good this plan is"));
    m_verdict->setAlignment(Qt::AlignTop);
    m_verdict->setMinimumHeight(2 * fontMetrics().lineSpacing() + 8);
    auto* rule = new QFrame;
    rule->setFixedHeight(1);
    rule->setAutoFillBackground(true);
    rule->setBackgroundRole(QPalette::Mid);

    QVBoxLayout* column = panelColumn(m_contents);
    for (QWidget* part : std::initializer_list<QWidget*>{m_table, m_sliders, m_verdict,
                                                         makeButtons(), rule, m_fate})
        column->addWidget(part);
    column->addStretch();

    auto* scroller = new QScrollArea;
    scroller->setWidget(m_contents);
    scroller->setWidgetResizable(true);
    scroller->setFocusPolicy(Qt::NoFocus);
    QVBoxLayout* outer = panelColumn(this);
    outer->addWidget(m_placeholder);
    outer->addWidget(scroller, 1);

    const auto catchUp = [this] { invalidate(Change::Values); };
    connect(&Lab::of(workbench), &Lab::changed, this, catchUp);
    connect(&pipeline(), &Pipeline::errorChanged, this, catchUp);
}

void CheckpointingPanel::makeTable() {
    m_table = compactTree(tr("Strategies"),
                          {tr("Strategy"), tr("Held"), tr("Peak"), tr("Reruns"), tr("Extra work")});
    const QString tips[] = {
        tr("Choose a row to walk that plan."), tr("The memory in use when the forward pass ends."),
        tr("The most memory that is ever in use."), tr("How many times a node is recomputed."),
        tr("The work of recomputing, as a share of the forward pass.")};
    m_table->setRootIsDecorated(false);
    m_table->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    for (const CheckpointingStrategy strategy : allStrategies()) {
        auto* item = new QTreeWidgetItem(m_table, {qs(toString(strategy))});
        item->setToolTip(0, plainTip(qs(describe(strategy))));
        for (int column = 0; column < m_table->columnCount(); ++column) {
            const int alignment = (column == 0 ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter;
            item->setData(column, Qt::TextAlignmentRole, alignment);
            m_table->headerItem()->setData(column, Qt::TextAlignmentRole, alignment);
            m_table->headerItem()->setToolTip(column, tips[column]);
        }
    }
    // The selection, and not the current row, which the focus alone can move.
    connect(m_table, &QTreeWidget::itemSelectionChanged, this, [this] {
        for (QTreeWidgetItem* item : m_table->selectedItems())
            chooseStrategy(workbench(), allStrategies()[m_table->indexOfTopLevelItem(item)]);
    });
}

QWidget* CheckpointingPanel::makeButtons() {
    m_start = new QPushButton(tr("Start from this plan"));
    m_start->setToolTip(tr("Pins every value to be kept or dropped as in this plan, so that you "
                           "can change it by hand."));
    m_clear = new QPushButton;
    connect(m_start, &QPushButton::clicked, this, [this] { startFromPlan(workbench()); });
    connect(m_clear, &QPushButton::clicked, this, [this] { clearPins(workbench()); });
    auto* map = new QPushButton(tr("Map"));
    map->setToolTip(tr("Shows which values each strategy stores, and which it recomputes."));
    connect(map, &QPushButton::clicked, this,
            [this] { Q_EMIT workbench().panelRequested("recompute"); });
    return controlRow({m_start, m_clear, map});
}

void CheckpointingPanel::refresh(Changes changes) {
    const QString placeholder = labPlaceholder(debugger());
    m_placeholder->setText(placeholder);
    m_placeholder->setVisible(!placeholder.isEmpty());
    m_contents->setVisible(placeholder.isEmpty());
    if (!placeholder.isEmpty())
        return;
    m_fate->refresh();
    if (!(changes & ~(Change::Cursor | Change::Selection)))
        return;
    refreshTable();
    m_sliders->refresh();
    m_verdict->setText(verdict());
    const auto pins = static_cast<qsizetype>(document().annotations().pins.size());
    m_clear->setText(pins > 1 ? tr("Clear %1 pins").arg(pins) : tr("Clear pins"));
    m_clear->setEnabled(pins > 0);
    m_start->setEnabled(pipeline().isCurrent());
}

void CheckpointingPanel::refreshTable() {
    const std::optional<Lab::Results>& results = Lab::of(workbench()).results();
    const QSignalBlocker quiet(m_table);
    for (int row = 0; row < m_table->topLevelItemCount(); ++row) {
        QTreeWidgetItem* item = m_table->topLevelItem(row);
        const CheckpointingStrategy strategy = allStrategies()[row];
        QStringList cells(4, QStringLiteral("…"));
        QString tip;
        if (results) {
            const Lab::Entry& entry = results->of(strategy);
            cells = {qs(formatBytes(entry.heldBytes)), qs(formatBytes(entry.peakBytes)),
                     QString::number(entry.recomputeCount),
                     shareText(entry.recomputeFlops, results->forwardFlops)};
            tip = tr("Holds %1 bytes, peaks at %2 bytes, and recomputes %3 FLOPs.")
                      .arg(entry.heldBytes)
                      .arg(entry.peakBytes)
                      .arg(entry.recomputeFlops);
            if (!entry.error.isEmpty()) {
                cells = {{}, tr("no plan"), {}, {}};
                tip = entry.error;
            }
        }
        for (int column = 1; column <= cells.size(); ++column) {
            item->setText(column, cells[column - 1]);
            item->setToolTip(column, tip.isEmpty() ? tip : plainTip(tip));
        }
        item->setData(0, Qt::DecorationRole, strategyPen(strategy).color());
        if (strategy == pipeline().planRequest().strategy && pipeline().isCurrent())
            m_table->setCurrentItem(item);
    }
    m_table->setIconSize({9, 9});
    m_table->doItemsLayout();
    m_table->setFixedHeight(m_table->header()->sizeHint().height() +
                            m_table->topLevelItemCount() * m_table->sizeHintForRow(0) + 2);
}

QString CheckpointingPanel::verdict() const {
    const Plan& plan = walk()->plan();
    if (pipeline().error() && pipeline().isCurrent()) {
        QString text = qs(pipeline().error()->what());
        return text.replace(0, 1, text.left(1).toUpper()) + '.';
    }
    if (plan.strategy == CheckpointingStrategy::Manual)
        return verdictOnPins(plan);
    if (!plan.lowerBoundFlops)
        return qs(describe(plan.strategy));
    if (plan.recomputeCount == 0)
        return tr("Everything fits in this budget, so nothing is recomputed.");
    if (plan.optimal())
        return tr("Optimal: no plan within this budget recomputes less.");
    const QString extra = shareText(plan.recomputeFlops, plan.forwardFlops);
    const QString least = shareText(*plan.lowerBoundFlops, plan.forwardFlops);
    if (extra == least)
        return tr("Recomputes %1 of the forward pass, and no plan for this budget does noticeably "
                  "better.")
            .arg(extra);
    return tr("Recomputes %1 of the forward pass. Even a perfect plan for this budget would "
              "recompute at least %2.")
        .arg(extra, least);
}

QString CheckpointingPanel::verdictOnPins(const Plan& plan) const {
    Lab& lab = Lab::of(workbench());
    const std::optional<Lab::Results>& results = lab.results();
    if (!lab.isCurrent())
        return tr("Looking for the best plan with this peak…");
    if (plan.recomputeCount == 0)
        return tr("Nothing is recomputed yet. Select a stored value and press Drop.");
    const QString yours = shareText(plan.recomputeFlops, plan.forwardFlops);
    if (results->bestAtManualPeak == 0)
        return tr("This recomputes %1 of the forward pass, and does not lower the peak.")
            .arg(yours);
    if (results->bestAtManualPeak >= plan.recomputeFlops)
        return tr("As good as the best plan found for this peak: it recomputes %1 of the forward "
                  "pass.")
            .arg(yours);
    return tr("This recomputes %1 of the forward pass. The best plan found for the same peak "
              "recomputes %2.")
        .arg(yours, shareText(results->bestAtManualPeak, plan.forwardFlops));
}

} // namespace tapewalk::ui
