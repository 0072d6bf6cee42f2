#pragma once

#include "engine/session/source.h"

namespace tapewalk {

/// One element of one input, to be varied.
struct SlopeSweep {
    Source source;
    std::string input;
    /// The whole input, as it is now.
    Tensor value;
    Index element = 0;
    std::vector<double> positions;
};

/// The sum of the output, and its derivative by the element. Both are NaN where the program has no
/// meaning.
struct SlopeSample {
    double x = 0;
    double output = 0;
    double slope = 0;
};

/// A sample for each position. The text is read afresh for each, since it may branch on the value.
std::vector<SlopeSample> sweepSlope(SlopeSweep sweep, const std::stop_token& stop = {});

} // namespace tapewalk
