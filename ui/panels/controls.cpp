#include "ui/panels/controls.h"

#include "engine/debugger/walk.h"
#include "ui/theme/number_fitting.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QListView>
#include <QTableView>
#include <QTextBrowser>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace tapewalk::ui {

QVBoxLayout* panelColumn(QWidget* panel) {
    auto* column = new QVBoxLayout(panel);
    column->setContentsMargins({});
    column->setSpacing(0);
    return column;
}

QWidget* controlRow(std::initializer_list<QWidget*> controls, QWidget* stretched) {
    auto* row = new QWidget;
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins(8, 4, 8, 4);
    layout->setSpacing(6);
    for (QWidget* control : controls)
        layout->addWidget(control, control == stretched ? 1 : 0);
    if (!stretched)
        layout->addStretch();
    return row;
}

QLabel* captionLabel(const QString& text) {
    QLabel* label = plainLabel(text, "muted");
    label->setWordWrap(true);
    label->setMinimumWidth(80);
    label->setContentsMargins(8, 4, 8, 4);
    return label;
}

QTextBrowser* linkedPage(const QString& name) {
    auto* page = new QTextBrowser;
    page->setAccessibleName(name);
    page->setOpenLinks(false);
    page->setFont(mathFont());
    page->document()->setDocumentMargin(10);
    return page;
}

QString linkTo(const QString& target, const QString& text) {
    return "<a style='text-decoration:none' href='" + target + "'>" +
           coloured(text, theme().accent) + "</a>";
}

void expectManyItems(QComboBox& list) {
    list.setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    qobject_cast<QListView*>(list.view())->setUniformItemSizes(true);
}

QTableView* compactTable(const QString& name) {
    auto* table = new QTableView;
    table->setAccessibleName(name);
    table->setItemDelegate(new NumberFittingDelegate(table));
    table->setWordWrap(false);
    table->setTabKeyNavigation(false);
    table->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table->horizontalHeader()->setHighlightSections(false);
    table->horizontalHeader()->setMinimumSectionSize(8);
    QHeaderView* rows = table->verticalHeader();
    rows->setHighlightSections(false);
    rows->setSectionResizeMode(QHeaderView::Fixed);
    rows->setMinimumSectionSize(8);
    rows->setDefaultSectionSize(table->fontMetrics().height() + 7);
    return table;
}

QTreeWidget* compactTree(const QString& name, const QStringList& headings) {
    auto* tree = new QTreeWidget;
    tree->setAccessibleName(name);
    tree->setItemDelegate(new NumberFittingDelegate(tree));
    tree->setHeaderLabels(headings);
    tree->setUniformRowHeights(true);
    tree->setIndentation(14);
    tree->setStyleSheet(QStringLiteral("QTreeView::item { padding: 3px 4px 3px 0; }"));
    tree->header()->setStretchLastSection(false);
    tree->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    tree->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    tree->header()->setResizeContentsPrecision(50);
    return tree;
}

bool isQuickToRun(const Walk& walk) {
    return walk.graph().size() <= 3000 && walk.plan().forwardFlops <= 20'000'000;
}

} // namespace tapewalk::ui
