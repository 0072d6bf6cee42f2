#include "ui/panels/tape_model.h"

#include "engine/debugger/explanation.h"
#include "engine/graph/op.h"
#include "engine/session/row_names.h"
#include "engine/tensor/number_text.h"
#include "ui/canvas/heat_map.h"
#include "ui/document/wording.h"
#include "ui/theme/notation.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QPainter>

#include <algorithm>
#include <limits>

namespace tapewalk::ui {
namespace {

Facet facetOfColumn(int column) {
    return column == TapeModel::Value ? Facet::Value : Facet::Derivative;
}

} // namespace

TapeModel::TapeModel(const Debugger& debugger, QObject* parent)
    : QAbstractTableModel(parent), m_debugger(debugger) {}

void TapeModel::follow() {
    const auto& walk = m_debugger.walk();
    if (!walk)
        return;
    const bool otherGraph = !m_walk || m_walk->problem() != walk->problem();
    if (m_walk != walk)
        discard(std::exchange(m_walk, walk));
    if (otherGraph) {
        nameRows();
        arrange();
    }
    emit headerDataChanged(Qt::Horizontal, Derivative, Derivative);
    const Event& event = snapshot().event();
    const std::size_t step = m_debugger.cursor().step;
    const bool reverse = walk->joint().mode == Mode::Reverse;
    m_changed.clear();
    if (event.kind == Event::Kind::Forward || event.kind == Event::Kind::Recompute)
        m_changed = {{event.node, Value}, {event.node, State}};
    if (event.kind == Event::Kind::Seed)
        m_changed.emplace(event.node, Derivative);
    for (const Flow& flow : walk->timeline().flowsOf(step))
        m_changed.emplace(reverse ? flow.operand : event.node, Derivative);
    for (const NodeId freed : snapshot().freed())
        m_changed.emplace(freed, State);
    if (!m_rows.empty())
        emit dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
}

void TapeModel::setFilter(const QString& text, bool heldOnly) {
    m_filter = text.trimmed();
    m_heldOnly = heldOnly;
    arrange();
}

bool TapeModel::dependsOnCursor() const {
    return m_heldOnly || (m_sortColumn != Position && m_sortColumn != Node &&
                          m_sortColumn != Shape && m_sortColumn != Bytes);
}

void TapeModel::arrange() {
    if (!m_walk || m_walk != m_debugger.walk())
        return;
    std::vector<NodeId> rows = chosenRows();
    if (m_sortColumn == Node) {
        std::ranges::stable_sort(rows, {}, [&](NodeId node) -> const std::string& {
            return m_walk->names().label(node);
        });
    } else if (m_sortColumn != Position) {
        std::vector<double> keys(m_walk->graph().size());
        for (const NodeId node : rows)
            keys[node.index()] = sortKey(node);
        std::ranges::stable_sort(rows, {}, [&](NodeId node) { return keys[node.index()]; });
    }
    if (m_order == Qt::DescendingOrder)
        std::ranges::reverse(rows);
    // An edit that changes only numbers keeps the rows, and so the view's place among them.
    if (rows == m_rows)
        return;
    beginResetModel();
    m_rows = std::move(rows);
    m_rowOf.assign(m_walk->graph().size(), -1);
    for (int row = 0; row < rowCount(); ++row)
        m_rowOf[m_rows[row].index()] = row;
    endResetModel();
}

int TapeModel::rowOf(NodeId node) const {
    return node && node.index() < m_rowOf.size() ? m_rowOf[node.index()] : -1;
}

TapeModel::Held TapeModel::held() const {
    Held held;
    for (const ComputeNode& node : m_walk->graph().nodes) {
        if (hasRow(node) && snapshot().state(node.id).resident()) {
            ++held.values;
            held.bytes += bytesOf(node.id);
        }
    }
    return held;
}

int TapeModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int TapeModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant TapeModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid() || m_walk != m_debugger.walk())
        return {};
    const NodeId node = m_rows[index.row()];
    const int column = index.column();
    if (node.index() >= m_walk->graph().size())
        return {};
    switch (role) {
    case Qt::DisplayRole:
        return textOf(node, column, mathStyle().digits);
    case Qt::EditRole:
        return textOf(node, column);
    case Qt::DecorationRole:
        return pictureOf(node, column);
    case Qt::ToolTipRole:
        return plainTip(tipOf(node, column));
    case Qt::ForegroundRole:
        return inkOf(node, column);
    case Qt::BackgroundRole:
        if (m_changed.contains({node, column}))
            return theme().tint(theme().cursor, 0.38);
        if (node == m_debugger.currentNode())
            return theme().tint(theme().cursor, 0.12);
        return m_debugger.isHighlighted(node) ? theme().tint(theme().highlight) : QVariant();
    case Qt::FontRole: {
        QFont font;
        font.setStrikeOut(column == Value && isFreed(node));
        return font;
    }
    default:
        return {};
    }
}

QVariant TapeModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || (role != Qt::DisplayRole && role != Qt::ToolTipRole))
        return {};
    const Mode mode = m_walk ? m_walk->joint().mode : Mode::Reverse;
    const std::pair<QString, QString> headings[] = {
        {tr("#"), tr("The node's position on the tape.")},
        {tr("Node"), tr("The name of the variable, or else the expression.")},
        {tr("Shape"),
         tr("The length of each axis of the tensor. Its derivative has the same shape.")},
        {tr("Value"),
         tr("What the forward pass computed. It is struck out once it is freed. A tensor shows a "
            "picture and its norm, which is the square root of the sum of squares.")},
        {derivativeHeading(), Wording::derivativeTip(mode)},
        {tr("State"), tr("Whether the value is in memory now, and why.")},
        {tr("Bytes"), tr("The memory that the value takes until it is freed.")},
        {tr("Read by"), tr("The nodes whose steps will read the value. ← marks a backward step.")}};
    return role == Qt::DisplayRole ? headings[section].first : headings[section].second;
}

void TapeModel::sort(int column, Qt::SortOrder order) {
    m_sortColumn = std::max(column, 0);
    m_order = order;
    arrange();
}

bool TapeModel::hasRow(const ComputeNode& node) const {
    return m_walk->joint().primal[node.id.index()] && !node.isLiteral();
}

void TapeModel::nameRows() {
    constexpr std::size_t mostNodes = 50'000;
    constexpr std::size_t room = 20;
    m_names.clear();
    if (m_walk->graph().size() > mostNodes)
        return;
    std::vector<NodeId> nodes;
    for (const ComputeNode& node : m_walk->graph().nodes)
        if (hasRow(node))
            nodes.push_back(node.id);
    std::vector<std::string> names = rowNames(m_walk->names(), nodes, room);
    m_names.resize(m_walk->graph().size());
    for (std::size_t row = 0; row < nodes.size(); ++row)
        m_names[nodes[row].index()] = std::move(names[row]);
}

QString TapeModel::derivativeHeading() const {
    const bool reverse = !m_walk || m_walk->joint().mode == Mode::Reverse;
    const MathStyle::Derivatives notation = mathStyle().derivatives;
    if (notation == MathStyle::Derivatives::Grad)
        return reverse ? ".grad" : ".tangent";
    if (notation == MathStyle::Derivatives::Bar || !m_walk || !m_walk->joint().seed)
        return Wording::derivative(reverse ? Mode::Reverse : Mode::Forward);
    const Formula seeded = seededName(m_walk->joint());
    const Formula row = Formula::words(tr("node").toStdString());
    return qs((reverse ? partialDerivative(seeded, row) : partialDerivative(row, seeded)).text);
}

std::vector<NodeId> TapeModel::chosenRows() const {
    std::vector<NodeId> rows;
    for (const ComputeNode& node : m_walk->graph().nodes) {
        if (!hasRow(node))
            continue;
        if (m_heldOnly && !snapshot().state(node.id).resident())
            continue;
        if (m_filter.isEmpty() || qs(node.op->name).contains(m_filter, Qt::CaseInsensitive) ||
            qs(m_walk->names().label(node.id)).contains(m_filter, Qt::CaseInsensitive) ||
            qs(m_walk->names().path(node.id)).contains(m_filter, Qt::CaseInsensitive))
            rows.push_back(node.id);
    }
    return rows;
}

double TapeModel::sortKey(NodeId node) const {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (m_sortColumn == Shape)
        return static_cast<double>(m_walk->graph()[node].type.size());
    if (m_sortColumn == Bytes)
        return static_cast<double>(bytesOf(node));
    if (m_sortColumn == Value || m_sortColumn == Derivative) {
        const Reading reading = snapshot().read(node, facetOfColumn(m_sortColumn));
        if (reading.kind != Reading::Kind::Known)
            return -infinity;
        if (!reading.statistics.finite())
            return infinity;
        return m_walk->graph()[node].type.shape.empty() ? reading.statistics.mean
                                                        : reading.statistics.norm;
    }
    if (m_sortColumn == State)
        return static_cast<double>(snapshot().state(node).status);
    const auto readers = snapshot().comingReaders(node);
    return readers.empty() ? infinity : readers.front();
}

Index TapeModel::bytesOf(NodeId node) const {
    const NodeId base = m_walk->workload().placements[node.index()].base;
    return base && base != node ? 0 : m_walk->graph()[node].type.bytes();
}

QString TapeModel::textOf(NodeId node, int column, int digits) const {
    const ComputeNode& made = m_walk->graph()[node];
    switch (column) {
    case Position:
        return QString::number(node.index());
    case Node:
        return m_names.empty() ? Wording::label(*m_walk, node) : qs(m_names[node.index()]);
    case Shape:
        return made.type.shape.empty()
                   ? QString()
                   : qs(typeLabel(made).substr(toString(made.type.dtype).size()));
    case State:
        return Wording::status(snapshot().state(node));
    case Bytes:
        return qs(formatBytes(bytesOf(node)));
    case NeededBy:
        return Wording::readersInBrief(snapshot(), node);
    default:
        const Reading reading = snapshot().read(node, facetOfColumn(column));
        if (reading.kind != Reading::Kind::Known)
            return reading.text.starts_with('[') ? QString() : qs(reading.text);
        if (made.type.shape.empty())
            return numberText(reading.tensor.at(0), digits);
        if (!reading.statistics.finite())
            return reading.statistics.nanCount > 0 ? tr("⚠ has NaN") : tr("⚠ has inf");
        return tr("norm %1").arg(numberText(reading.statistics.norm, digits));
    }
}

QVariant TapeModel::pictureOf(NodeId node, int column) const {
    if ((column != Value && column != Derivative) || m_walk->graph()[node].type.shape.empty())
        return {};
    const Tensor tensor = snapshot().read(node, facetOfColumn(column)).tensor;
    const QImage picture = tensor ? heatMapOf(tensor, theme()) : QImage();
    if (picture.isNull())
        return {};
    // Without a border, a tensor of zeros would have no picture to see.
    QImage framed(m_pictureSize, QImage::Format_RGB32);
    framed.fill(theme().border);
    QPainter(&framed).drawImage(framed.rect().adjusted(1, 1, -1, -1), picture);
    return framed;
}

QString TapeModel::tipOf(NodeId node, int column) const {
    if (column == Value || column == Derivative)
        return Wording::contents(snapshot().read(node, facetOfColumn(column)),
                                 facetOfColumn(column));
    if (column == State)
        return Wording::statusTip(snapshot().state(node).status) + '\n' +
               tr("It takes %1.").arg(textOf(node, Bytes)) + '\n' + tipOf(node, NeededBy);
    if (column == NeededBy) {
        const QString readers = Wording::readers(snapshot(), node, 12);
        return readers.isEmpty() ? readers : tr("Read by %1.").arg(readers);
    }
    return qs(m_walk->names().path(node) + '\n' + definitionOf(m_walk->joint(), node));
}

QVariant TapeModel::inkOf(NodeId node, int column) const {
    using Status = NodeState::Status;
    if (column == Node)
        return {};
    if (column == Value || column == Derivative) {
        if (!snapshot().read(node, facetOfColumn(column)).statistics.finite())
            return theme().nan;
        if (column == Derivative)
            return theme().backward;
        return isFreed(node) ? theme().faintText : theme().forward;
    }
    const Status status = snapshot().state(node).status;
    if (column == State && (status == Status::Stored || status == Status::Recomputed ||
                            status == Status::ToBeRecomputed))
        return theme().swatch(status).border;
    return theme().mutedText;
}

bool TapeModel::isFreed(NodeId node) const {
    const NodeState::Status status = snapshot().state(node).status;
    return status == NodeState::Status::Freed || status == NodeState::Status::ToBeRecomputed;
}

} // namespace tapewalk::ui
