#include "ui/panels/parameters_panel.h"

#include "engine/tensor/number_text.h"
#include "ui/panels/controls.h"
#include "ui/theme/text.h"

#include <QHeaderView>
#include <QLabel>
#include <QTreeWidget>
#include <QVBoxLayout>

#include <cmath>
#include <limits>

namespace tapewalk::ui {
namespace {

constexpr std::size_t mostParameters = 5000;

/// Sorts by its numbers, and by the order of the inputs in the first column.
class ParameterItem : public QTreeWidgetItem {
public:
    explicit ParameterItem(const ParameterRow& row) : m_row(row) {}

    NodeId node() const { return m_row.node; }
    double number(int column) const {
        const double numbers[] = {static_cast<double>(m_row.node.index()), m_row.gradientNorm,
                                  m_row.zeroShare, m_row.gradientNorm / m_row.weightNorm};
        return numbers[column];
    }
    bool operator<(const QTreeWidgetItem& other) const override {
        const auto key = [column = treeWidget()->sortColumn()](const QTreeWidgetItem& item) {
            const double number = static_cast<const ParameterItem&>(item).number(column);
            return std::isnan(number) ? std::numeric_limits<double>::infinity() : number;
        };
        return key(*this) < key(other);
    }

private:
    ParameterRow m_row;
};

} // namespace

ParametersPanel::ParametersPanel(Workbench& workbench)
    : Panel(workbench, Change::Values),
      m_tree(compactTree(tr("Parameters"),
                         {tr("Parameter"), tr("Gradient"), tr("Zeros"), tr("Ratio")})),
      m_caption(captionLabel()) {
    m_tree->setRootIsDecorated(false);
    m_tree->setTextElideMode(Qt::ElideLeft);
    m_tree->sortByColumn(Name, Qt::AscendingOrder);
    m_tree->setSortingEnabled(true);
    for (const Column column : {Norm, Zeros, Ratio})
        m_tree->header()->setSectionResizeMode(column, QHeaderView::ResizeToContents);
    QVBoxLayout* column = panelColumn(this);
    column->addWidget(m_tree, 1);
    column->addWidget(m_caption);
    setFocusProxy(m_tree);
    connect(m_tree, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
        if (item && !isStale())
            debugger().select(static_cast<ParameterItem*>(item)->node());
    });
}

void ParametersPanel::refresh(Changes) {
    const bool reverse = walk() && walk()->joint().mode == Mode::Reverse;
    std::shared_ptr<ValueCache> values = reverse ? snapshot().allValues() : nullptr;
    if (values && values->progress() < 1)
        values.reset();
    if (values && values == m_values.lock())
        return;
    m_values = values;
    m_worker.cancel();
    const QSignalBlocker quiet(m_tree);
    m_tree->clear();
    m_caption->setText(reverse ? tr("The gradients are not known yet.")
                               : tr("This table needs a graph in reverse mode."));
    if (values)
        m_worker.start(
            [values](const std::stop_token& stop) { return parameterTable(*values, stop); },
            [this](const std::vector<ParameterRow>& rows) { fill(rows); },
            [this](const Error& error) { m_caption->setText(qs(error.what())); });
}

void ParametersPanel::fill(const std::vector<ParameterRow>& rows) {
    QList<QTreeWidgetItem*> items;
    for (const ParameterRow& row : std::span(rows).first(std::min(rows.size(), mostParameters))) {
        auto* item = new ParameterItem(row);
        item->setText(Name, qs(walk()->names().label(row.node)));
        item->setText(Norm, qs(formatNumber(row.gradientNorm, 3)));
        item->setText(Zeros, tr("%1%").arg(qs(formatNumber(100 * row.zeroShare, 3))));
        item->setText(Ratio, row.weightNorm == 0 ? "—" : qs(formatNumber(item->number(Ratio), 3)));
        items << item;
    }
    m_tree->addTopLevelItems(items);
    QString caption =
        tr("Gradient is the norm of the whole gradient, and Zeros is the share of its "
           "elements that are 0. Ratio is that norm divided by the parameter's.");
    if (rows.size() > mostParameters)
        caption += ' ' + tr("Only the first %1 parameters are listed.").arg(mostParameters);
    m_caption->setText(caption);
}

} // namespace tapewalk::ui
