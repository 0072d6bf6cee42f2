#pragma once

#include "engine/transforms/joint_graph.h"

#include <functional>

namespace tapewalk {

struct CheckReport {
    struct Finding {
        enum class Verdict : std::uint8_t { Passed, Noted, Failed };

        Verdict verdict = Verdict::Passed;
        /// What was checked: "finite differences", "vjp rule of f", "claim for W".
        std::string subject;
        std::string text;
        /// The node at fault, by its path, and its place. Either may be empty.
        std::string path;
        SourceSpan place;
    };

    /// Failures come first, and the first of them is the earliest fault.
    std::vector<Finding> findings;

    bool passed() const;
};

/// Checks a program's derivatives at today's values, in f64 whatever its precision.
///
/// - Each call of a custom function: its rules against finite differences of its body and against
///   each other, and its vmap rule against a loop.
/// - The gradient against finite differences, by element or, if there are many, along random
///   directions; and ⟨w, Jv⟩ against ⟨Jᵀw, v⟩. A mismatch is traced to a node.
/// - That the results are finite, and that claimed gradients are right. Kinks are noted.
///
/// `read` is called several times, and must give the same program. Of `request`, the output, the
/// inner passes and a reverse pass's seed count. Throws Error if the program cannot be run.
CheckReport checkDerivatives(const std::function<Program()>& read, DerivativeRequest request = {},
                             const std::stop_token& stop = {});

} // namespace tapewalk
