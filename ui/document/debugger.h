#pragma once

#include "ui/document/pipeline.h"
#include "ui/document/reading.h"

namespace tapewalk::ui {

enum class Change : std::uint16_t {
    Document = 1 << 0, ///< The walk is the first of another document.
    Text = 1 << 1,     ///< With it, perhaps pins, breakpoints or notes.
    Graph = 1 << 2,    ///< A new Problem: every NodeId held so far is void.
    Plan = 1 << 3,     ///< A new Walk. It comes with every Graph.
    Values = 1 << 4,   ///< Values arrived, or were hidden or revealed.
    Cursor = 1 << 5,
    Selection = 1 << 6, ///< The node, or its element.
    Highlight = 1 << 7,
    Error = 1 << 8,
    Theme = 1 << 9,
    All = (1 << 10) - 1,
};
Q_DECLARE_FLAGS(Changes, Change)
Q_DECLARE_OPERATORS_FOR_FLAGS(Changes)

enum class Direction : std::int8_t { Backwards = -1, Forwards = 1 };

/// What a lesson's question keeps from view.
struct Hidden {
    /// Primal nodes.
    std::set<NodeId> values;
    std::set<NodeId> derivatives;
    /// Which nodes are stored, freed and recomputed, and whatever gives that away.
    bool states = false;

    bool empty() const { return values.empty() && derivatives.empty() && !states; }
    bool operator==(const Hidden&) const = default;
};

/// Where the user is in the walk: one cursor, one selection, one highlighted set. They are kept
/// across edits by their nodes' paths. Every view follows changed(), and moves the others through
/// the setters here.
class Debugger : public QObject {
    Q_OBJECT

public:
    Debugger(Document& document, Pipeline& pipeline, QObject* parent = nullptr);

    /// Null while there is no graph. Hold a copy of the pointer along with any NodeId.
    const std::shared_ptr<const Walk>& walk() const { return m_walk; }

    /// Whether the walk is still that of the document that was open before this one.
    bool isAwaitingDocument() const { return m_awaitingDocument; }

    Cursor cursor() const { return m_cursor; }
    /// Clamps it to the walk.
    void setCursor(Cursor cursor);
    /// The same, opening the folded box that the step lies in.
    void reveal(Cursor cursor);
    /// The step at the cursor. There must be a walk.
    const Event& currentEvent() const { return m_walk->timeline().events()[m_cursor.step]; }
    /// The primal node that the cursor's step is about. May be none.
    NodeId currentNode() const;
    NodeState state(NodeId node) const { return m_walk->timeline().state(node, m_cursor); }

    NodeId selection() const { return m_selection; }
    /// The selection, or else the current node: what inspectors show.
    NodeId subject() const { return m_selection ? m_selection : currentNode(); }
    /// A row-major position, which each view wraps to the size of its tensor.
    Index element() const { return m_element; }
    /// None clears it. The next step clears it too, so that inspectors follow the walk again.
    void select(NodeId node, Index element = 0);
    void setElement(Index element);

    /// Sorted.
    const std::vector<NodeId>& highlighted() const { return m_highlighted; }
    bool isHighlighted(NodeId node) const;
    void setHighlighted(std::vector<NodeId> nodes);

    /// It is kept across edits by path, and cleared when another document is opened.
    const Hidden& hidden() const { return m_hidden; }
    void setHidden(Hidden hidden);
    /// Whether a question hides what a node of the joint graph holds.
    bool hides(NodeId holder) const { return m_hiddenHolders.contains(holder); }
    /// The one way for a view to get a number, since it honours hidden(). A freed value is still
    /// Known. With `fetch`, elements that are not at hand are asked for, and Values follows.
    Reading read(NodeId node, Facet facet, bool fetch = false) const;
    /// The same for any node of the joint graph, whatever the cursor.
    Reading readHolder(NodeId holder, bool fetch = false) const;

    /// The canvas's hook: the outermost folded scope that holds a primal node, or none.
    using FoldedBox = std::function<ScopeId(NodeId)>;
    void setFoldedBox(FoldedBox hook) { m_foldedBox = std::move(hook); }

    /// One step, or all the steps of a folded box.
    void stepOver(Direction direction = Direction::Forwards);
    /// One op of a rule, opening a folded box if the step lies in one.
    void stepInto(Direction direction = Direction::Forwards);
    /// Out of the rule, or else past the steps of the current node's box.
    void stepOut(Direction direction = Direction::Forwards);
    void goToStart() { setCursor({}); }
    void goToEnd();
    /// To the nearest step of `node` in that direction. False if it has none.
    bool runTo(NodeId node, Direction direction);
    /// To the nearest breakpoint in that direction, or else as far as the walk goes.
    void resume(Direction direction);
    /// Whether a step has ops of its own to step through.
    bool hasInside(std::size_t step) const;

    static constexpr int normalPlayInterval = 700;
    bool isPlaying() const { return m_playTimer.isActive(); }
    /// From the start, if the cursor is at the end.
    void setPlaying(bool playing);
    void setPlayInterval(int milliseconds) { m_playTimer.setInterval(milliseconds); }

    /// Whether the text has a breakpoint on the node.
    bool hasBreakpoint(NodeId node) const { return m_breakpointNodes.contains(node); }
    /// Removes the node's breakpoints, or sets them on its forward and backward steps.
    void toggleBreakpoint(NodeId node);

Q_SIGNALS:
    void changed(tapewalk::ui::Changes changes);
    void stoppedAt(const tapewalk::BreakpointHit& hit);
    void playingChanged(bool playing);
    /// Stepping has gone into a folded box, which the canvas should open.
    void unfoldRequested(tapewalk::ScopeId scope);

private:
    Reading vetted(Reading reading, bool fetch) const;
    void adoptWalk();
    void carryOver(const Walk& from);
    void notify(Changes changes);
    void findHiddenHolders();
    void findBreakpoints();
    void playStep();
    /// Stops at the first breakpoint between two steps. False if there is none.
    bool stopBetween(std::size_t from, std::size_t to);
    ScopeId foldedBoxAt(std::size_t step) const;

    Document& m_document;
    Pipeline& m_pipeline;
    std::shared_ptr<const Walk> m_walk;
    /// Set from the opening of a document until its first walk.
    bool m_awaitingDocument = true;
    Cursor m_cursor;
    NodeId m_selection;
    Index m_element = 0;
    std::vector<NodeId> m_highlighted;
    Hidden m_hidden;
    std::set<NodeId> m_hiddenHolders;
    std::vector<Breakpoint> m_breakpoints;
    std::set<NodeId> m_breakpointNodes;
    FoldedBox m_foldedBox;
    QTimer m_playTimer;
};

} // namespace tapewalk::ui
