#include "ui/document/debugger.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace tapewalk::ui {
namespace {

/// The node of `to` that has the path of a node of `from`.
NodeId counterpart(const Walk& from, NodeId node, const Walk& to) {
    if (!node || from.problem() == to.problem())
        return node;
    if (!from.joint().primal[node.index()])
        return {};
    const std::string path = from.names().path(node);
    // After most edits a node keeps its number, which saves indexing every path.
    if (node.index() < to.graph().size() && to.joint().primal[node.index()] &&
        to.names().path(node) == path)
        return node;
    return to.names().find(path);
}

std::vector<std::uint32_t> stepsOfKind(const Timeline& timeline, NodeId node, Event::Kind kind) {
    std::vector<std::uint32_t> steps;
    if (node)
        for (const std::uint32_t step : timeline.stepsOf(node))
            if (timeline.events()[step].kind == kind)
                steps.push_back(step);
    return steps;
}

/// The step of `to` that is about the same thing as a step of `from`, or else a near one.
std::size_t counterpart(const Walk& from, std::size_t step, const Walk& to) {
    const Timeline& before = from.timeline();
    const Timeline& after = to.timeline();
    if (step == 0 || step == before.lastStep())
        return step == 0 ? 0 : after.lastStep();
    const Event& event = before.events()[step];
    const auto others = stepsOfKind(after, counterpart(from, event.node, to), event.kind);
    if (!others.empty()) {
        const auto own = stepsOfKind(before, event.node, event.kind);
        const std::size_t occurrence = std::ranges::find(own, step) - own.begin();
        return others[std::min(occurrence, others.size() - 1)];
    }
    if (event.kind == Event::Kind::Recompute && event.step >= 0) {
        const NodeId served = counterpart(from, from.joint().steps[event.step].source, to);
        if (const auto steps = stepsOfKind(after, served, Event::Kind::Backward); !steps.empty())
            return steps.front();
    }
    return std::min(step, after.lastStep());
}

} // namespace

Debugger::Debugger(Document& document, Pipeline& pipeline, QObject* parent)
    : QObject(parent), m_document(document), m_pipeline(pipeline) {
    m_playTimer.setInterval(normalPlayInterval);
    connect(&m_playTimer, &QTimer::timeout, this, &Debugger::playStep);
    connect(&document, &Document::opened, this, [this] {
        setPlaying(false);
        setHidden({});
        m_awaitingDocument = true;
    });
    connect(&document, &Document::textChanged, this, [this] {
        findBreakpoints();
        notify(Change::Text);
    });
    connect(&pipeline, &Pipeline::walkChanged, this, &Debugger::adoptWalk);
    connect(&pipeline, &Pipeline::valuesChanged, this, [this] { notify(Change::Values); });
    connect(&pipeline, &Pipeline::errorChanged, this, [this] { notify(Change::Error); });
}

void Debugger::setCursor(Cursor cursor) {
    if (!m_walk)
        return;
    cursor.step = std::min(cursor.step, m_walk->timeline().lastStep());
    if (cursor.op >= 0) {
        const auto ops = static_cast<std::int32_t>(m_walk->timeline().opsOf(cursor.step).size());
        cursor.op = std::min(cursor.op, ops - 1);
    }
    if (std::exchange(m_cursor, cursor) == cursor)
        return;
    Changes changes = Change::Cursor;
    if (std::exchange(m_selection, {}))
        changes |= Change::Selection;
    notify(changes);
}

NodeId Debugger::currentNode() const {
    return m_walk ? currentEvent().node : NodeId();
}

void Debugger::select(NodeId node, Index element) {
    if (node == m_selection && element == m_element)
        return;
    m_selection = node;
    m_element = element;
    notify(Change::Selection);
}

void Debugger::setElement(Index element) {
    select(m_selection, element);
}

bool Debugger::isHighlighted(NodeId node) const {
    return std::ranges::binary_search(m_highlighted, node);
}

void Debugger::setHighlighted(std::vector<NodeId> nodes) {
    std::ranges::sort(nodes);
    nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
    if (nodes == m_highlighted)
        return;
    m_highlighted = std::move(nodes);
    notify(Change::Highlight);
}

void Debugger::setHidden(Hidden hidden) {
    if (hidden == m_hidden)
        return;
    m_hidden = std::move(hidden);
    findHiddenHolders();
    notify(Change::Values);
}

Reading Debugger::read(NodeId node, Facet facet, bool fetch) const {
    if ((facet == Facet::Value ? m_hidden.values : m_hidden.derivatives).contains(node))
        return {.kind = Reading::Kind::Hidden, .text = QStringLiteral("?")};
    return vetted(readAt(*m_walk, m_pipeline.values().get(), m_cursor, node, facet), fetch);
}

Reading Debugger::readHolder(NodeId holder, bool fetch) const {
    return vetted(ui::readHolder(*m_walk, m_pipeline.values().get(), holder), fetch);
}

Reading Debugger::vetted(Reading reading, bool fetch) const {
    // A sum passes its own adjoint on, which stays in view while its operand's is asked for.
    const bool seen = hides(reading.holder) && !m_hidden.values.contains(reading.holder) &&
                      m_walk->timeline().firstStep(reading.holder) <= m_cursor.step;
    if (hides(reading.holder) && !seen)
        return {.kind = Reading::Kind::Hidden, .text = QStringLiteral("?")};
    if (reading.holder && !reading.tensor && (fetch || reading.kind == Reading::Kind::Pending))
        m_pipeline.fetch(reading.holder);
    return reading;
}

void Debugger::toggleBreakpoint(NodeId node) {
    using Breakpoint = Annotations::Breakpoint;
    std::vector<std::uint32_t> lines;
    for (const Breakpoint& breakpoint : m_document.annotations().breakpoints)
        if (!breakpoint.path.empty() && m_walk->names().find(breakpoint.path) == node)
            lines.push_back(breakpoint.line);
    m_document.edit([&](std::string text) {
        for (const std::uint32_t line : std::views::reverse(lines))
            text = removeAnnotation(text, line);
        if (!lines.empty())
            return text;
        // A leaf has no step of its own; what happens to it is that its adjoint is written.
        const auto kinds = m_walk->graph()[node].isLeaf()
                               ? std::vector{Breakpoint::Kind::Write}
                               : std::vector{Breakpoint::Kind::Forward, Breakpoint::Kind::Backward};
        for (const Breakpoint::Kind kind : kinds)
            text = addAnnotation(text, toString(Breakpoint{kind, m_walk->names().path(node)}));
        return text;
    });
}

void Debugger::adoptWalk() {
    auto previous = std::exchange(m_walk, m_pipeline.walk());
    Changes changes = Changes(Change::All) & ~Changes(Change::Theme);
    if (std::exchange(m_awaitingDocument, false) || !previous) {
        m_cursor = {};
        m_selection = {};
        m_element = 0;
        m_highlighted.clear();
        m_hidden = {};
    } else {
        changes.setFlag(Change::Document, false);
        changes.setFlag(Change::Graph, previous->problem() != m_walk->problem());
        carryOver(*previous);
    }
    findHiddenHolders();
    findBreakpoints();
    notify(changes);
    discard(std::move(previous));
}

void Debugger::carryOver(const Walk& from) {
    const auto counterparts = [&](const auto& nodes) {
        std::set<NodeId> found;
        for (const NodeId node : nodes)
            found.insert(counterpart(from, node, *m_walk));
        found.erase(NodeId());
        return found;
    };
    m_cursor.step = counterpart(from, m_cursor.step, *m_walk);
    if (std::cmp_greater_equal(m_cursor.op, m_walk->timeline().opsOf(m_cursor.step).size()))
        m_cursor.op = -1;
    m_selection = counterpart(from, m_selection, *m_walk);
    const std::set<NodeId> highlighted = counterparts(m_highlighted);
    m_highlighted.assign(highlighted.begin(), highlighted.end());
    m_hidden.values = counterparts(m_hidden.values);
    m_hidden.derivatives = counterparts(m_hidden.derivatives);
}

void Debugger::notify(Changes changes) {
    if (changes & (Change::Cursor | Change::Selection))
        m_pipeline.allowRefetching();
    emit changed(changes);
}

void Debugger::findHiddenHolders() {
    m_hiddenHolders = m_hidden.values;
    for (const NodeId node : m_hidden.derivatives)
        for (const Timeline::Write& write : m_walk->timeline().writes(node))
            m_hiddenHolders.insert(write.sum);
}

void Debugger::findBreakpoints() {
    m_breakpoints.clear();
    m_breakpointNodes.clear();
    for (const Annotations::Breakpoint& stated : m_document.annotations().breakpoints) {
        const NodeId node =
            m_walk && !stated.path.empty() ? m_walk->names().find(stated.path) : NodeId();
        if (node)
            m_breakpointNodes.insert(node);
        if (node || stated.path.empty())
            m_breakpoints.push_back({stated.kind, node, stated.bound});
    }
}

} // namespace tapewalk::ui
