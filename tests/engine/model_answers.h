#pragma once

#include <filesystem>
#include <string>

namespace tapewalk::testing {

/// Runs FOLDER/model.onnx on the INPUT.npy files beside it, and compares with expected.json. That
/// has no gradients for weights that an exporter renamed, and none without a cotangent.npy.
std::string departureOfModel(const std::filesystem::path& folder);

} // namespace tapewalk::testing
