#pragma once

#include "engine/debugger/math_style.h"
#include "engine/debugger/value_cache.h"

namespace tapewalk {

/// One line of a step's arithmetic, in plain text.
struct Equation {
    /// The node whose value, adjoint or tangent it sets.
    NodeId target;
    /// "∂y/∂x1 += ∂y/∂v2 · x2"
    std::string symbols;
    /// The same for TeX's math mode, with names escaped.
    std::string tex;
    /// "0 + 1 × 5"; empty while the values are not at hand, or if they are too many to list.
    std::string numbers;
    /// "5"; empty while the value is not at hand.
    std::string result;
    /// For a tensor: "[3×4] @ [4×2] → [3×2]", and the element that the numbers are for: "[0, 1]".
    std::string shapes;
    std::string element;
};

struct Explanation {
    /// "v2 = x1 · x2 passes its gradient back"
    std::string headline;
    std::vector<Equation> equations;
    /// Whose rule ran, which step a recompute serves, what was freed. Sentences; may be empty.
    std::string remark;
    /// The values that were wanted and not at hand. Fetch them and ask again.
    std::vector<NodeId> missing;
};

/// Spells out a moment from the nodes that its rule built. It never waits for a value, and
/// `values` may be null. `element` is a row-major position, wrapped to each target's size.
Explanation explain(const Walk& walk, Cursor cursor, const ValueCache* values,
                    const MathStyle& style = {}, Index element = 0);
/// The same, after fetching whatever is missing. It may replay, so it belongs on a worker.
Explanation explainInFull(ValueCache& values, Cursor cursor, const MathStyle& style = {},
                          Index element = 0);

/// "v2 = x1 · x2", with the op's details.
std::string definitionOf(const JointGraph& joint, NodeId node);
/// For a node that a transform made: from which node, in which pass, by which rule. Else empty.
std::string provenanceOf(const JointGraph& joint, NodeId node);
/// "f32[8ᵇ×3]": the type, with vmap's axes marked.
std::string typeLabel(const ComputeNode& node);

} // namespace tapewalk
