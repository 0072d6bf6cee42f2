#pragma once

#include "engine/tensor/tensor.h"

namespace tapewalk::recording {

/// How far a tensor is from the framework's, in the Euclidean norm. Elements that are not finite
/// count only if they are so in just one of the two, and then without bound.
struct Distance {
    Distance(const Tensor& found, const Tensor& expected);

    bool within(double tolerance, double floor = 0) const {
        return difference <= tolerance * size + floor;
    }

    double difference = 0;
    /// The norm of the expected tensor.
    double size = 0;
};

} // namespace tapewalk::recording
