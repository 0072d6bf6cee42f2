#pragma once

#include "engine/checking/mistakes/examination.h"

#include <optional>

namespace tapewalk::mistakes {

/// A softmax or its logarithm, whether it is one op or is spelled out with exp and sum.
struct SoftmaxForm {
    NodeId logits;
    /// How many elements share one sum.
    Index classes = 0;
    bool logarithm = false;
};

/// cross_entropy and logsumexp count as taking the logarithm of a softmax.
std::optional<SoftmaxForm> softmaxAt(const Examination& exam, NodeId id);

} // namespace tapewalk::mistakes
