#include "engine/tensor/error.h"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <vector>

namespace tapewalk {
namespace {

struct FileNames {
    std::mutex mutex;
    std::map<std::string, std::uint32_t, std::less<>> numbers{{"", 0}};
    /// These point at the keys of `numbers`, which never move.
    std::vector<std::string_view> names{""};
};

FileNames& fileNames() {
    static FileNames known;
    return known;
}

} // namespace

SourceFile::SourceFile(std::string_view name) {
    FileNames& known = fileNames();
    const std::scoped_lock lock(known.mutex);
    auto entry = known.numbers.find(name);
    if (entry == known.numbers.end()) {
        entry = known.numbers.emplace(name, static_cast<std::uint32_t>(known.names.size())).first;
        known.names.emplace_back(entry->first);
    }
    m_number = entry->second;
}

std::string_view SourceFile::name() const {
    FileNames& known = fileNames();
    const std::scoped_lock lock(known.mutex);
    return known.names[m_number];
}

std::string toString(SourceSpan place) {
    return place.file ? fmt::format("line {} of {}", place.line, place.file.name())
                      : fmt::format("line {}", place.line);
}

} // namespace tapewalk
