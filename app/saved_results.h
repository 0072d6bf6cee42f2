#pragma once

#include "engine/execution/gradients.h"

#include <filesystem>
#include <span>

namespace tapewalk::app {

/// Writes each output to NAME.npy and each gradient to NAME.grad.npy, where a name is made safe and
/// distinct. If one cannot be written, none is, so that the folder never mixes two runs. Nor is
/// any written if one would replace one of `sources`.
void saveResults(const Results& results, const std::filesystem::path& folder,
                 std::span<const std::filesystem::path> sources);

} // namespace tapewalk::app
