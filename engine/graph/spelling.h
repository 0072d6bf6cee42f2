#pragma once

// An op's notation, filled in with its operands.

#include "engine/graph/op.h"

namespace tapewalk {

constexpr std::size_t mostListedOperands = 8;

/// The op's pattern for plain text: "$0 + $1", or else a call.
std::string textPattern(const Op& op);
/// Whether an operand that binds as tightly as `level` must be bracketed at its place.
bool needsBrackets(const Op& op, std::size_t operand, Notation::Level level);
/// `pattern` with the operands and the op's details in it. A long list ends in `ellipsis`.
std::string substituted(std::string_view pattern, std::span<const std::string> operands,
                        std::string_view details, std::string_view ellipsis = "…");

} // namespace tapewalk
