// A file counts as the same while its stamp is. But a file system's clock ticks coarsely, so a file
// that was read just after it was written can change again and keep its stamp. Until such a file is
// old enough, its bytes are read on each use and compared by their hash, as Git does for its index.

#include "engine/formats/file_cache.h"

#include "engine/formats/files.h"
#include "engine/formats/npy.h"

#include <algorithm>
#include <chrono>
#include <ctime>

#ifndef _WIN32
#include <sys/stat.h>
#endif

namespace tapewalk {

namespace {

/// So that looking for an entry stays cheap beside reading a file.
constexpr std::size_t mostCachedFiles = 4096;

/// What the file system says of a file. All missing files have the same stamp.
struct FileStamp {
    explicit FileStamp(const std::filesystem::path& path) {
        std::error_code missing;
        size = std::filesystem::file_size(path, missing);
        written = std::filesystem::last_write_time(path, missing);
#ifndef _WIN32
        if (struct stat status{}; ::stat(path.c_str(), &status) == 0)
            changed = status.st_ctime;
#endif
    }

    bool operator==(const FileStamp&) const = default;

    /// Whether the clock may not have ticked since the last change. FAT's ticks are the longest.
    bool isRecent() const {
        constexpr std::chrono::seconds tick(2);
        const auto now = std::filesystem::file_time_type::clock::now();
        return (written >= now - tick && written <= now + tick) ||
               changed >= std::time(nullptr) - tick.count();
    }

    std::uintmax_t size = 0;
    std::filesystem::file_time_type written;
    /// Unpacking or copying a file can give it an old `written`, but never an old `changed`.
    std::time_t changed = 0;
};

using FileStamps = std::vector<std::pair<std::filesystem::path, FileStamp>>;

bool stampsHold(const FileStamps& stamps) {
    return std::ranges::all_of(
        stamps, [](const auto& stamped) { return FileStamp(stamped.first) == stamped.second; });
}

} // namespace

struct FileCache::Entry {
    std::filesystem::path path;
    std::size_t kind = 0;
    std::atomic<Index> bytes = 0;

    /// Guards all that follows.
    std::mutex mutex;
    std::optional<Contents> contents;
    /// Of the file itself, and then of any others that the contents depend on.
    FileStamps stamps;
    /// Of the file's bytes, for as long as its stamp cannot be trusted.
    std::optional<std::size_t> hash;
};

std::shared_ptr<const Model> FileCache::model(const std::filesystem::path& path) {
    const ModelFormat& format = modelFormatOf(path);
    const auto read = [&] {
        // A zip archive ends with the checksums of its entries, so its end stands for all of it.
        constexpr Index end = Index{4} << 20;
        return format.open ? readFilePart(path, std::max<Index>(fileSize(path) - end, 0), end)
                           : readFile(path, format.sizeLimit);
    };
    return std::get<0>(load(path, 0, read, [&](std::string_view bytes) {
        return format.open ? format.open(path) : format.parse(bytes, folderOf(path));
    }));
}

Tensor FileCache::array(const std::filesystem::path& path) {
    return std::get<1>(load(path, 1, [&] { return readFile(path, npySizeLimit); }, decodeNpy));
}

FileCache::Contents FileCache::load(const std::filesystem::path& path, std::size_t kind,
                                    const Read& read, const Parse& parse) {
    const std::shared_ptr<Entry> entry = entryFor(path, kind);
    const std::scoped_lock lock(entry->mutex);
    if (!stampsHold(entry->stamps))
        entry->contents.reset();
    if (entry->contents && !entry->hash)
        return *entry->contents;

    const FileStamp stamp(path);
    const bool recent = stamp.isRecent();
    const std::string bytes = read();
    const std::size_t hash = recent || entry->contents ? std::hash<std::string>()(bytes) : 0;
    if (!entry->contents || hash != entry->hash) {
        entry->contents.reset();
        entry->bytes = 0;
        ++m_parseCount;
        try {
            entry->contents = parse(bytes);
        } catch (const Error& error) {
            throw unreadable(path, error.what());
        }
        entry->stamps = {{entry->path, stamp}};
        if (const auto* model = std::get_if<0>(&*entry->contents)) {
            entry->bytes = std::max((*model)->tensorBytes(), Index{std::ssize(bytes)});
            for (const std::filesystem::path& other : (*model)->otherFiles())
                entry->stamps.emplace_back(other, FileStamp(other));
        } else {
            entry->bytes = std::get<1>(*entry->contents).type().bytes();
        }
        trim();
    }
    entry->hash = recent ? std::optional(hash) : std::nullopt;
    return *entry->contents;
}

std::shared_ptr<FileCache::Entry> FileCache::entryFor(const std::filesystem::path& path,
                                                      std::size_t kind) {
    // A link to a model is not followed, since the folder that holds the link holds the weights.
    std::error_code failure;
    const std::filesystem::path folder = std::filesystem::canonical(folderOf(path), failure);
    const std::filesystem::path key = failure ? path : folder / path.filename();
    const std::scoped_lock lock(m_mutex);
    const auto found = std::ranges::find_if(m_entries, [&](const std::shared_ptr<Entry>& entry) {
        return entry->kind == kind && entry->path.native() == key.native();
    });
    if (found != m_entries.end()) {
        m_entries.splice(m_entries.begin(), m_entries, found);
        return m_entries.front();
    }
    if (m_entries.size() == mostCachedFiles)
        m_entries.pop_back();
    const std::shared_ptr<Entry>& entry = m_entries.emplace_front(std::make_shared<Entry>());
    entry->path = key;
    entry->kind = kind;
    return entry;
}

void FileCache::trim() {
    const std::scoped_lock lock(m_mutex);
    Index total = 0;
    Index largest = 0;
    const auto excess = std::ranges::find_if(m_entries, [&](const std::shared_ptr<Entry>& entry) {
        const Index bytes = entry->bytes;
        total += bytes;
        largest = std::max(largest, bytes);
        return total - largest > m_budget;
    });
    m_entries.erase(excess, m_entries.end());
}

FileCache& loadedFiles() {
    static FileCache cache(Index{1} << 30);
    return cache;
}

} // namespace tapewalk
