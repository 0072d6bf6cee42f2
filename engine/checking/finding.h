#pragma once

#include "engine/transforms/joint_graph.h"

namespace tapewalk {

/// One thing that a check has to say.
struct Finding {
    /// From the mildest. A warning is a likely mistake that leaves the derivatives correct.
    enum class Verdict : std::uint8_t { Passed, Noted, Warning, Failed };
    /// docs/findings.md describes each.
    enum class Kind : std::uint8_t {
        None, ///< It passed.
        WrongRule,
        WrongClaim,
        NonFinite,
        NothingToCheck,
        Cut,
        Unused,
        NotOptimised,
        StaleGradient,
        Dead,
        Vanishing,
        Exploding,
        Symmetric,
        Broadcast,
        LossInput,
        Mixing,
        InPlace,
        FreedGraph,
        Precision,
        Misleading, ///< The function is smooth, and a convention at a kink gives another slope.
        Kink,
        Held,
        Branch,
        Surrogate, ///< A custom rule departs from its function on purpose.
        Undecided, ///< This way of checking cannot tell.
    };

    Verdict verdict = Verdict::Passed;
    Kind kind = Kind::None;
    /// What was checked: "finite differences", "vjp rule of f", "claim for W".
    std::string subject;
    std::string text;
    /// The node that it is about, by its path, and its place. Either may be empty.
    std::string path;
    SourceSpan place;

    /// This finding, with the path and the place of a node.
    Finding at(const JointGraph& joint, NodeId node) const;
};

/// "ok", "note", "warning" or "FAILED".
std::string_view toString(Finding::Verdict verdict);
/// "wrong-rule", "non-finite", …; empty for None.
std::string_view toString(Finding::Kind kind);

} // namespace tapewalk
