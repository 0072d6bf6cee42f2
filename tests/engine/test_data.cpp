#include "tests/engine/test_data.h"

#include <algorithm>

namespace tapewalk::testing {

std::filesystem::path sourceFolder() {
    return TAPEWALK_SOURCE_DIR;
}

std::filesystem::path dataPath(const std::filesystem::path& relative) {
    return sourceFolder() / "tests/data" / relative;
}

std::vector<std::filesystem::path> casesIn(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::directory_iterator(dataPath("cases" / folder)))
        if (entry.path().extension() == ".tape")
            files.push_back(entry.path());
    std::ranges::sort(files);
    return files;
}

} // namespace tapewalk::testing
