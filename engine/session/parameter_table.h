#pragma once

#include "engine/debugger/value_cache.h"

namespace tapewalk {

/// An input of floats, and its gradient at the end of a reverse pass.
struct ParameterRow {
    NodeId node;
    double weightNorm = 0;
    /// NaN if an element of the gradient is not finite.
    double gradientNorm = 0;
    /// From 0 to 1.
    double zeroShare = 1;
};

/// In the order of the inputs. It waits for the values, and so belongs on a worker.
std::vector<ParameterRow> parameterTable(ValueCache& values, const std::stop_token& stop = {});

} // namespace tapewalk
