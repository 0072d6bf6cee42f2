#pragma once

// What a file's claims mean, once all of it has been read.

#include "engine/language/runtime/context.h"

namespace tapewalk::language {

/// The context's claims, each with the rounding that its numbers in `text` allow.
std::vector<Program::Claim> claimsWithRounding(const Context& context, std::string_view text);

/// The default output of a file that has claims. Its last values are usually the steps of a
/// backward pass that was written by hand, so this looks for the end of the forward pass. `last` is
/// the last value that the file computes, if that is one tensor.
Value outputBesideClaims(const Context& context, Value last);

} // namespace tapewalk::language
