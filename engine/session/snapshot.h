#pragma once

#include "engine/debugger/explanation.h"

#include <functional>
#include <set>

namespace tapewalk {

/// A node's two numbers. The derivative is its adjoint so far, or in forward mode its tangent.
enum class Facet : std::uint8_t { Value, Derivative };

/// What a view may show of a value or a derivative.
struct Reading {
    enum class Kind : std::uint8_t {
        Known,
        Hidden,       ///< By a question.
        NotYet,       ///< It has not run, or no contribution has reached it.
        NoDependency, ///< It never runs, or no derivative ever reaches it.
        Pending,      ///< It is being computed.
        Unavailable,  ///< The graph cannot be run.
    };

    Kind kind = Kind::NoDependency;
    /// The node of the joint graph that holds it, if there is one yet.
    NodeId holder;
    /// Set when Known.
    Statistics statistics;
    /// When Known: the elements, if they are at hand.
    Tensor tensor;
    /// Short: "0.693147", "[3×4]", "?" if hidden, "…" if pending, "—" for no dependency, or empty.
    std::string text;
};

/// What open questions keep from view.
struct Hidden {
    /// Primal nodes.
    std::set<NodeId> values;
    std::set<NodeId> derivatives;
    /// Which nodes are stored, freed and recomputed, and whatever gives that away.
    bool states = false;

    bool empty() const { return values.empty() && derivatives.empty() && !states; }
    bool operator==(const Hidden&) const = default;
};

/// A walk at one moment, as a view or an export may show it. The answers to open questions are
/// already masked, so whatever it gives may be shown. It is a small value.
class Snapshot {
public:
    /// Asks for a value that is not at hand, and returns at once.
    using Request = std::function<void(NodeId holder)>;

    Snapshot() = default;
    /// Without `values`, numbers are Unavailable. Without `request`, a value that is not at hand is
    /// waited for, and the snapshot may be used on any thread.
    Snapshot(std::shared_ptr<const Walk> walk, std::shared_ptr<ValueCache> values,
             Cursor cursor = {}, Hidden hidden = {}, Request request = {});

    /// The same at another moment.
    Snapshot at(Cursor cursor) const;
    /// The same for a worker: it waits for values.
    Snapshot waiting() const;

    const Walk& walk() const { return *m_walk; }
    bool isOf(const Walk& walk) const { return m_walk.get() == &walk; }
    Cursor cursor() const { return m_cursor; }
    /// The step at the cursor.
    const Event& event() const { return m_walk->timeline().events()[m_cursor.step]; }

    /// A freed value is still Known. With `fetch`, elements that are not at hand are asked for.
    Reading read(NodeId node, Facet facet, bool fetch = false) const;
    /// The same for any node of the joint graph, whatever the cursor.
    Reading readHolder(NodeId holder, bool fetch = false) const;
    /// What one of the step's flows adds to a derivative.
    Reading readContribution(const Flow& flow, bool fetch = false) const;
    /// Of a primal node's derivative when the walk ends, if it is known. It never asks or waits.
    std::optional<Statistics> finalDerivative(NodeId node) const;
    /// The step's arithmetic, for one element of each result.
    Explanation explain(const MathStyle& style = {}, Index element = 0) const;
    /// For work on all of a run's numbers. Null if the graph is not run, and while anything is
    /// hidden, since the result would give it away.
    std::shared_ptr<ValueCache> allValues() const;
    bool hidesAnything() const { return !m_mask->hidden.empty(); }

    // What the plan decides. While that is hidden, each gives nothing.

    const Plan* plan() const;
    /// The status of a value that has been computed is then Hidden.
    NodeState state(NodeId node) const;
    /// After each step of the walk.
    std::span<const Memory> memory() const;
    /// The primal nodes whose buffers the step frees.
    std::vector<NodeId> freed() const;
    /// The steps after the cursor that read a node's buffer.
    std::span<const std::uint32_t> comingReaders(NodeId node) const;

private:
    struct Mask {
        Hidden hidden;
        /// The nodes of the joint graph that hold what is hidden.
        std::set<NodeId> holders;
    };

    Reading atHand(NodeId holder) const;
    bool stepTouchesHidden() const;

    std::shared_ptr<const Walk> m_walk;
    std::shared_ptr<ValueCache> m_values;
    Cursor m_cursor;
    std::shared_ptr<const Mask> m_mask = std::make_shared<Mask>();
    Request m_request;
};

} // namespace tapewalk
