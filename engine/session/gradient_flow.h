#pragma once

#include "engine/session/snapshot.h"

namespace tapewalk {

/// The size of the finished derivatives along a graph's depth, where vanishing and exploding show.
struct GradientFlow {
    /// The node with the largest derivative at one depth. None if no derivative is known there.
    struct Largest {
        NodeId node;
        double norm = 0;
    };
    enum class Course : std::uint8_t { Unknown, Steady, Vanishes, Explodes, NotFinite };

    /// For each primal node, the length of the longest path to it from a leaf.
    std::vector<std::uint32_t> depths;
    /// By depth.
    std::vector<Largest> largest;
    /// The norms at which the pass begins and ends.
    double from = 0;
    double to = 0;
    Course course = Course::Unknown;
};

GradientFlow measureFlow(const Snapshot& snapshot);

} // namespace tapewalk
