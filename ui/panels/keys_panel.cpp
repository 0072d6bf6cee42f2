#include "ui/panels/keys_panel.h"

#include "ui/document/wording.h"
#include "ui/panels/controls.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QHeaderView>
#include <QLabel>
#include <QTreeWidget>
#include <QVBoxLayout>

#include <algorithm>

namespace tapewalk::ui {
namespace {

constexpr std::size_t mostKeys = 5000;

std::vector<bool> dependentsOf(const Graph& graph, NodeId root) {
    std::vector<bool> depends(graph.size());
    for (const ComputeNode& node : graph.nodes)
        depends[node.id.index()] =
            node.id == root ||
            std::ranges::any_of(node.inputs, [&](NodeId input) { return depends[input.index()]; });
    return depends;
}

/// The drawn nodes that a key's value flows into, or that carry its perturbation.
std::vector<NodeId> nodesOfKey(const JointGraph& joint, const KeyTable::Entry& entry) {
    const DiffPassId pass = entry.key.isTangent() ? entry.key.pass() : DiffPassId();
    const std::vector<bool> fromValue = dependentsOf(joint.graph, entry.value);
    const std::vector<bool> perturbed = dependentsOf(joint.graph, entry.primal);
    std::vector<NodeId> nodes;
    for (const ComputeNode& node : joint.graph.nodes) {
        const std::size_t at = node.id.index();
        const NodeId source = node.origin.source;
        const bool carries = pass && (pass == joint.pass ? perturbed[at]
                                                         : node.origin.pass == pass && source &&
                                                               perturbed[source.index()]);
        if (joint.primal[at] && !node.isLiteral() && (fromValue[at] || carries))
            nodes.push_back(node.id);
    }
    return nodes;
}

const Pass& passOf(const Walk& walk, DiffPassId id) {
    return walk.graph().keys.passes[id.index() - 1];
}

} // namespace

/// Asks the panel for its cells, so that a step costs only the rows in view.
class KeysPanel::Row : public QTreeWidgetItem {
public:
    Row(const KeysPanel& panel, std::size_t entry) : m_panel(panel), m_entry(entry) {}

    std::size_t entry() const { return m_entry; }
    QVariant data(int column, int role) const override {
        return m_panel.cell(m_entry, column, role);
    }

private:
    const KeysPanel& m_panel;
    std::size_t m_entry;
};

KeysPanel::KeysPanel(Workbench& workbench)
    : Panel(workbench, Change::Cursor | Change::Values | Change::Theme),
      m_tree(compactTree(tr("Keys"), {tr("Key"), tr("Pass"), tr("Made by"), tr("Value")})),
      m_caption(captionLabel()) {
    m_tree->header()->setSectionResizeMode(Key, QHeaderView::ResizeToContents);
    m_tree->header()->setSectionResizeMode(Call, QHeaderView::Stretch);
    // Fixed, since the values come and go with the cursor.
    m_tree->header()->setSectionResizeMode(Value, QHeaderView::Fixed);
    m_tree->setIndentation(10);
    m_tree->setRootIsDecorated(false);
    m_tree->setItemsExpandable(false);
    QVBoxLayout* column = panelColumn(this);
    column->addWidget(m_tree, 1);
    column->addWidget(m_caption);
    setFocusProxy(m_tree);
    connect(m_tree, &QTreeWidget::itemSelectionChanged, this, &KeysPanel::chooseKey);
}

void KeysPanel::refresh(Changes changes) {
    if (!walk())
        return;
    if (changes & Change::Plan) {
        m_passStarts.assign(walk()->graph().keys.passes.size() + 1, SIZE_MAX);
        for (const ComputeNode& node : walk()->graph().nodes)
            if (node.origin.pass && !node.isLeaf())
                if (const auto step = walk()->timeline().firstStep(node.id)) {
                    std::size_t& start = m_passStarts[node.origin.pass.index()];
                    start = std::min(start, *step);
                }
        // The walk's own pass begins at its seed. An inner one that computes nothing has no start.
        for (const tapewalk::Pass& pass : walk()->graph().keys.passes) {
            std::size_t& start = m_passStarts[pass.id.index()];
            if (pass.id == walk()->joint().pass || start != SIZE_MAX)
                start = std::min(start, walk()->timeline().forwardEnd());
            else
                start = 0;
        }
    }
    if (changes & Change::Graph)
        rebuild();
    m_tree->setColumnWidth(Value, fontMetrics().horizontalAdvance("-0.0888888") + 12);
    m_tree->viewport()->update();
}

void KeysPanel::hideEvent(QHideEvent* event) {
    Panel::hideEvent(event);
    m_tree->clearSelection();
}

void KeysPanel::rebuild() {
    const QSignalBlocker quiet(m_tree);
    m_tree->clear();
    const std::vector<Entry>& entries = walk()->graph().keys.entries;
    std::unordered_map<TensorInputKey, Row*> rows;
    QList<QTreeWidgetItem*> roots;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        const TensorInputKey& key = entries[index].key;
        if (key.isTangent() ? !rows.contains(key.of()) : std::cmp_equal(roots.size(), mostKeys))
            continue;
        Row* row = rows[key] = new Row(*this, index);
        if (key.isTangent())
            rows[key.of()]->addChild(row);
        else
            roots << row;
    }
    m_tree->addTopLevelItems(roots);
    m_tree->expandAll();
    m_caption->setText(
        rows.size() < entries.size()
            ? tr("Only the first %1 inputs are listed.").arg(mostKeys)
            : tr("Each pass of differentiation nudges an input under a key of its own, ε₁, ε₂, …, "
                 "so that nested derivatives are never confused. Select a key to light its "
                 "nodes."));
}

void KeysPanel::chooseKey() {
    if (isStale())
        return;
    const QList<QTreeWidgetItem*> chosen = m_tree->selectedItems();
    if (chosen.isEmpty())
        return debugger().setHighlighted({});
    const Entry& entry = walk()->graph().keys.entries[static_cast<Row*>(chosen.front())->entry()];
    m_caption->setText(sentenceFor(entry));
    debugger().setHighlighted(nodesOfKey(walk()->joint(), entry));
    for (const NodeId node : {entry.value, entry.primal})
        if (node && walk()->joint().primal[node.index()] && !walk()->graph()[node].isLiteral())
            return debugger().select(node);
}

QVariant KeysPanel::cell(std::size_t index, int column, int role) const {
    if (isStale() || index >= walk()->graph().keys.entries.size())
        return {};
    const Entry& entry = walk()->graph().keys.entries[index];
    const DiffPassId pass = entry.key.isTangent() ? entry.key.pass() : entry.seedOf;
    if (role == Qt::ToolTipRole)
        return plainTip(sentenceFor(entry));
    if (role == Qt::ForegroundRole) {
        const Reading reading = readingOf(entry);
        const bool lit = reading.holder || reading.kind == Reading::Kind::Hidden;
        return !lit ? theme().faintText : pass ? theme().of(pass) : theme().text;
    }
    if (role != Qt::DisplayRole)
        return {};
    if (column == Key)
        return qs(walk()->names().label(entry.key));
    if (column == Value)
        return qs(readingOf(entry).text);
    if (column == Call)
        return pass ? callOf(pass) : QString();
    if (!entry.key.isTangent())
        return pass ? tr("seed of %1").arg(passSymbol(pass)) : tr("input");
    QString chain;
    for (const DiffPassId each : entry.key.passes())
        chain += passSymbol(each);
    return chain + ' ' +
           (passOf(*walk(), pass).mode == Mode::Reverse ? tr("reverse") : tr("forward"));
}

Reading KeysPanel::readingOf(const Entry& entry) const {
    const DiffPassId pass = entry.key.isTangent() ? entry.key.pass() : entry.seedOf;
    const JointGraph& joint = walk()->joint();
    if (entry.key.isTangent() && pass == joint.pass && entry.primal &&
        joint.primal[entry.primal.index()])
        return snapshot().read(entry.primal, Facet::Derivative);
    if (!entry.value)
        return {.text = "—"};
    const auto first =
        walk()->graph()[entry.value].isLiteral() ? 0 : walk()->timeline().firstStep(entry.value);
    if (!first)
        return {.text = "—"};
    if (debugger().cursor().step < std::max(*first, pass ? m_passStarts[pass.index()] : 0))
        return {.kind = Reading::Kind::NotYet};
    return snapshot().readHolder(entry.value);
}

QString KeysPanel::callOf(DiffPassId pass) const {
    const std::string& call = passOf(*walk(), pass).call;
    return call.empty() ? tr("this walk") : qs(call);
}

QString KeysPanel::sentenceFor(const Entry& entry) const {
    const auto name = [this](const TensorInputKey& key) { return qs(walk()->names().label(key)); };
    if (entry.seedOf)
        return tr("%1 is the seed from which the reverse pass %2 starts.")
            .arg(name(entry.key), passSymbol(entry.seedOf));
    if (!entry.key.isTangent())
        return tr("%1 is a user key: an input, or an argument of a transformed function.")
            .arg(name(entry.key));
    const DiffPassId pass = entry.key.pass();
    return tr("%1 is the tangent of %2 in pass %3, made by %4. Its root is %5. %6")
        .arg(name(entry.key), name(entry.key.of()), passSymbol(pass), callOf(pass),
             name(entry.key.primalRoot()),
             passOf(*walk(), pass).mode == Mode::Reverse
                 ? tr("The pass runs in reverse, so its value is the gradient that comes back.")
                 : tr("The pass runs forward, so its value is the nudge that goes in."));
}

} // namespace tapewalk::ui
