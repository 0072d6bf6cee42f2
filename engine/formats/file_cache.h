#pragma once

#include "engine/formats/model_formats.h"

#include <atomic>
#include <functional>
#include <list>
#include <mutex>
#include <variant>

namespace tapewalk {

/// Models and arrays, each parsed once for as long as its file stays the same. Any thread may ask,
/// and those that want the same file wait for one parse. Failures are not kept.
class FileCache {
public:
    /// What was used longest ago is dropped once the contents take more than `budget` bytes. The
    /// largest file does not count, so that a model of any size stays while its arrays are loaded.
    explicit FileCache(Index budget) : m_budget(budget) {}

    /// Each throws an Error that names the file.
    std::shared_ptr<const Model> model(const std::filesystem::path& path);
    Tensor array(const std::filesystem::path& path);

    /// How many files have been parsed so far.
    Index parseCount() const { return m_parseCount; }

private:
    struct Entry;
    using Contents = std::variant<std::shared_ptr<const Model>, Tensor>;
    using Read = std::function<std::string()>;
    using Parse = std::function<Contents(std::string_view bytes)>;

    Contents load(const std::filesystem::path& path, std::size_t kind, const Read& read,
                  const Parse& parse);
    std::shared_ptr<Entry> entryFor(const std::filesystem::path& path, std::size_t kind);
    void trim();

    const Index m_budget;
    std::atomic<Index> m_parseCount = 0;
    /// Guards the list, and is never held while a file is read.
    std::mutex m_mutex;
    /// The most recently used comes first.
    std::list<std::shared_ptr<Entry>> m_entries;
};

/// The cache behind `load`, and behind every model that is opened.
FileCache& loadedFiles();

} // namespace tapewalk
