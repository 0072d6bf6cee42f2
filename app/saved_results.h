#pragma once

#include "engine/execution/gradients.h"

#include <filesystem>

namespace tapewalk::app {

/// Writes each output to NAME.npy and each gradient to NAME.grad.npy, where a name is made safe and
/// distinct. If one cannot be written, none is, so that the folder never mixes two runs.
void saveResults(const Results& results, const std::filesystem::path& folder);

} // namespace tapewalk::app
