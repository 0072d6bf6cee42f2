#pragma once

#include "engine/debugger/check.h"

namespace tapewalk {

/// Checks each call of a custom function in a program, in order and at its own arguments. Gives one
/// finding for each rule of each function: its first fault, or that it passed.
std::vector<CheckReport::Finding> checkCustomRules(Program& program, const std::stop_token& stop);

} // namespace tapewalk
