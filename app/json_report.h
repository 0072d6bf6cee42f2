#pragma once

#include "engine/checkpointing/plan.h"
#include "engine/debugger/walk.h"

#include <nlohmann/json.hpp>

namespace tapewalk::app {

using Json = nlohmann::ordered_json;

/// On one line. Bytes that are not UTF-8, as a model's names may hold, become U+FFFD.
std::string toText(const Json& json);
Json planJson(const Problem& problem, const Plan& plan);
Json keyJson(const JointGraph& joint, const TensorInputKey& key);

} // namespace tapewalk::app
