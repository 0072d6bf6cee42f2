#include "ui/panels/why_panel.h"

#include "engine/debugger/explanation.h"
#include "engine/tensor/number_text.h"
#include "ui/document/wording.h"
#include "ui/panels/controls.h"
#include "ui/theme/notation.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QLabel>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace tapewalk::ui {
namespace {

constexpr std::size_t mostTerms = 40;

} // namespace

/// A row. If its contribution comes from one element of a derivative, it unfolds into that one's.
class WhyPanel::Term : public QTreeWidgetItem {
public:
    Term(const QStringList& cells, const Contribution& contribution)
        : QTreeWidgetItem(cells), contribution(contribution) {
        if (contribution.element)
            setChildIndicatorPolicy(ShowIndicator);
        setTextAlignment(Amount, Qt::AlignRight | Qt::AlignVCenter);
        setToolTip(From, plainTip(cells.front()));
    }

    const Contribution contribution;
};

WhyPanel::WhyPanel(Workbench& workbench)
    : Panel(workbench, Change::Cursor | Change::Selection | Change::Values | Change::Theme),
      m_tree(compactTree(tr("Contributions"), {tr("From"), tr("Incoming × local"), tr("Adds")})),
      m_caption(captionLabel()) {
    m_tree->setFont(mathFont());
    m_tree->setIndentation(11);
    m_tree->setExpandsOnDoubleClick(false);
    QVBoxLayout* column = panelColumn(this);
    column->addWidget(m_tree, 1);
    column->addWidget(m_caption);
    setFocusProxy(m_tree);
    connect(m_tree, &QTreeWidget::itemExpanded, this,
            [this](QTreeWidgetItem* item) { unfold(static_cast<Term*>(item)); });
    connect(m_tree, &QTreeWidget::itemSelectionChanged, this, &WhyPanel::lightPaths);
    connect(m_tree, &QTreeWidget::itemActivated, this, [this](QTreeWidgetItem* item) {
        const Contribution chosen = static_cast<Term*>(item)->contribution;
        if (chosen.step == 0)
            return;
        debugger().setCursor({chosen.step});
        debugger().select(m_node, m_element);
    });
}

void WhyPanel::refresh(Changes changes) {
    const NodeId node = debugger().subject();
    const Index size = node ? walk()->graph()[node].type.size() : 0;
    const Index element = size > 0 ? debugger().element() % size : 0;
    if (node == m_node && element == m_element && !(changes & (Change::Values | Change::Theme)))
        return;
    m_node = node;
    m_element = element;
    m_worker.cancel();
    m_waiting.clear();
    m_tree->clear();
    if (size == 0)
        m_caption->setText(tr("Select a node to see where its derivative comes from."));
    else if (const QString lack = Wording::lackOfNumbers(snapshot()); !lack.isEmpty())
        m_caption->setText(lack);
    else if (!walk()->joint().derivative[node.index()])
        m_caption->setText(tr("No derivative reaches %1: there is no dependency.")
                               .arg(Wording::label(*walk(), node)));
    else {
        m_caption->setText(tr(
            "The finished number is the sum of the rows under it. Each is what comes in, times the "
            "local slope. Open a row to follow it; double-click to go to its step."));
        auto* root = new Term({nameOf(node, element)}, {.from = node, .element = element});
        root->setFont(From, QFont(m_tree->font().families(), -1, QFont::Bold));
        m_tree->addTopLevelItem(root);
        root->setExpanded(true);
        unfold(root);
    }
    lightPaths();
}

void WhyPanel::hideEvent(QHideEvent* event) {
    Panel::hideEvent(event);
    if (m_tree->topLevelItemCount() > 0)
        debugger().setHighlighted({});
    invalidate(Change::Values);
}

QString WhyPanel::nameOf(NodeId node, Index element) const {
    return derivativeText(walk()->joint(), node, element);
}

void WhyPanel::unfold(Term* term) {
    if (term->childCount() > 0 || m_waiting.contains(term))
        return;
    m_waiting << term;
    if (m_waiting.size() == 1)
        unfoldNext();
}

void WhyPanel::unfoldNext() {
    if (m_waiting.isEmpty() || isStale() || !pipeline().values())
        return;
    m_worker.start(
        [values = pipeline().values(),
         asked = m_waiting.front()->contribution](const std::stop_token& stop) {
            return contributionsTo(*values, asked.from, *asked.element, mostTerms, stop);
        },
        [this](const Contributions& found) {
            addTerms(*m_waiting.takeFirst(), found);
            unfoldNext();
        },
        [this](const Error& error) {
            m_waiting.clear();
            m_caption->setText(qs(error.what()));
        });
}

void WhyPanel::addTerms(Term& parent, const Contributions& found) {
    if (!parent.parent())
        parent.setText(Amount, numberText(found.total));
    for (const Contribution& term : found.terms) {
        QStringList cells{tr("the seed"), {}, numberText(term.amount)};
        if (term.element) {
            cells[From] = nameOf(term.from, *term.element);
            cells[Working] = numberText(term.incoming, mathStyle().digits) + " × " +
                             numberText(term.local, mathStyle().digits);
        } else if (term.from) {
            cells[From] = Wording::label(*walk(), term.from);
            cells[Working] = tr("the rule as a whole");
        }
        parent.addChild(new Term(cells, term));
    }
    if (found.omitted > 0)
        parent.addChild(new Term(
            {tr("%1 smaller").arg(found.omitted), {}, numberText(found.omittedAmount)}, {}));
    if (found.terms.empty())
        parent.addChild(new Term({tr("nothing"), tr("every slope is 0"), numberText(0)}, {}));
}

void WhyPanel::lightPaths() {
    if (isStale())
        return;
    // The rows above the chosen one are one path; beyond it, every path counts.
    std::vector<NodeId> nodes;
    const QTreeWidgetItem* row = m_tree->selectedItems().value(0, m_tree->topLevelItem(0));
    for (; row; row = row->parent())
        if (const NodeId node = static_cast<const Term*>(row)->contribution.from;
            node && nodes.empty())
            nodes = pathsToSeed(walk()->joint(), node);
        else if (node)
            nodes.push_back(node);
    debugger().setHighlighted(std::move(nodes));
}

} // namespace tapewalk::ui
