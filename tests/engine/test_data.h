#pragma once

#include <filesystem>
#include <vector>

namespace tapewalk::testing {

std::filesystem::path sourceFolder();
/// A file or folder under tests/data.
std::filesystem::path dataPath(const std::filesystem::path& relative);
/// The `.tape` files of tests/data/cases/FOLDER, sorted.
std::vector<std::filesystem::path> casesIn(const std::filesystem::path& folder);

} // namespace tapewalk::testing
