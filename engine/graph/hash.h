#pragma once

#include <cstdint>

namespace tapewalk {

/// SplitMix64's output function (Steele, Lea and Flood, 2014).
constexpr std::uint64_t splitMix(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return z ^ (z >> 31);
}

constexpr std::uint64_t goldenGamma = 0x9E3779B97F4A7C15;

/// Folds `value` into a running hash. Order matters.
constexpr std::uint64_t mixHash(std::uint64_t hash, std::uint64_t value) {
    return splitMix((hash + 1) * goldenGamma + value);
}

} // namespace tapewalk
