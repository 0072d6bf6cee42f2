#pragma once

#include "engine/debugger/value_cache.h"

namespace tapewalk {

/// One term of one element of an adjoint or a tangent: incoming × local.
struct Contribution {
    /// Whose derivative comes in: in reverse mode a node that reads this one, in forward mode an
    /// operand. None for the seed.
    NodeId from;
    /// The element of that derivative, which can be unfolded in its turn. None where a rule is seen
    /// only as a whole, as a user's rule is; `incoming` and `local` then mean nothing.
    std::optional<Index> element;
    double incoming = 0;
    double local = 0;
    double amount = 0;
    /// The step that adds it.
    std::size_t step = 0;
};

struct Contributions {
    /// The largest in magnitude first, after any that is not finite.
    std::vector<Contribution> terms;
    /// Those past the limit, and what they add up to.
    Index omitted = 0;
    double omittedAmount = 0;
    /// The element itself, as it stands at the end of the pass.
    double total = 0;
};

/// Answers "why this number?" for an element of a primal node's derivative. Elements on which it
/// has no dependence give no term. It blocks while values are replayed.
Contributions contributionsTo(ValueCache& values, NodeId node, Index element, std::size_t limit,
                              const std::stop_token& stop = {});

/// The nodes on any path by which a derivative reaches `node` from the seed, and `node` itself.
std::vector<NodeId> pathsToSeed(const JointGraph& joint, NodeId node);

} // namespace tapewalk
