#pragma once

#include "tests/engine/numeric_checks.h"

namespace tapewalk::testing {

/// A use of an op, on random operands from [0.2, 1.2) of these shapes. Every op of the catalog must
/// appear in some sample, in its derivatives or in its kinks.
struct OpSample {
    std::string name;
    std::vector<Shape> shapes;
    Expression formula;
};

const std::vector<OpSample>& opSamples();

} // namespace tapewalk::testing
