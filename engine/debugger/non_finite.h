#pragma once

#include "engine/debugger/value_cache.h"

namespace tapewalk {

/// The birth of a NaN or an infinity that reached a result.
struct NonFiniteOrigin {
    /// The moment just after the op that made it.
    Cursor cursor;
    /// The primal node whose step that is, or the leaf that held it from the start.
    NodeId node;
    Index element = 0;
    /// "The gradient of x holds a NaN."
    std::string symptom;
    /// "It began in the backward step of root = sqrt(x), at [1]: 0 × inf = nan."
    std::string cause;
    /// Empty unless the op knows this case.
    std::string remedy;
    SourceSpan place;

    /// The three sentences together.
    std::string text() const;
};

/// Whether an output or a gradient is not finite. The cache must have been filled.
bool hasNonFiniteResult(const ValueCache& values);

/// Follows the first few non-finite elements of the results back to where they were made. Those
/// that reach no result, as a mask's −inf does not, are ignored. It blocks while values are
/// replayed.
std::vector<NonFiniteOrigin> findNonFiniteOrigins(ValueCache& values,
                                                  const std::stop_token& stop = {});
/// The same for one node that runs, which the symptoms call `name`.
std::vector<NonFiniteOrigin> findNonFiniteOrigins(ValueCache& values, NodeId holder,
                                                  const std::string& name,
                                                  const std::stop_token& stop);

} // namespace tapewalk
