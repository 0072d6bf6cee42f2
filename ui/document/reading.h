#pragma once

#include "engine/debugger/value_cache.h"

#include <QString>

namespace tapewalk::ui {

/// A node's two numbers. The derivative is its adjoint so far, or in forward mode its tangent.
enum class Facet : std::uint8_t { Value, Derivative };

/// What a view may show of a value or a derivative at the cursor.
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
    QString text;
};

/// For pictures and exports. Views use Debugger::read, which also hides and fetches. Without
/// `values`, numbers are Unavailable.
Reading readAt(const Walk& walk, const ValueCache* values, Cursor cursor, NodeId node, Facet facet);
Reading readHolder(const Walk& walk, const ValueCache* values, NodeId holder);

} // namespace tapewalk::ui
