#pragma once

// Whole files in and out. Every failure is an Error that names the file and the cause.

#include "engine/tensor/error.h"
#include "engine/tensor/shape.h"

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <span>

namespace tapewalk {

std::filesystem::path pathFromUtf8(std::string_view text);
std::string toUtf8(const std::filesystem::path& path);
/// ".npy" for "W.NPY".
std::string lowerCaseExtension(const std::filesystem::path& path);

/// "cannot read 'w.npy': " and the cause.
Error unreadable(const std::filesystem::path& path, std::string_view cause);
/// Throws unless `path` is an ordinary file, so that a pipe or a device never blocks a reader.
Index fileSize(const std::filesystem::path& path);
/// Refuses a file of more than `limit` bytes before reading any of it.
std::string readFile(const std::filesystem::path& path, Index limit);
/// `count` bytes from `offset` on, or fewer if the file ends first.
std::string readFilePart(const std::filesystem::path& path, Index offset, Index count);

/// Throws if writing to `path` would replace one of `sources`, by whatever name or link.
void refuseToReplace(std::span<const std::filesystem::path> sources,
                     const std::filesystem::path& path);

/// A file's new contents, written in full beside it and synced to the disk. The file changes only
/// in commit(), in one step, and keeps its permissions. Every file is written through this.
class FileDraft {
public:
    FileDraft(std::filesystem::path path, std::string_view contents);
    /// For contents that need not be in memory at once.
    FileDraft(std::filesystem::path path, const std::function<void(std::ostream&)>& fill);
    FileDraft(const FileDraft&) = delete;
    FileDraft& operator=(const FileDraft&) = delete;
    ~FileDraft() { discard(); }

    void commit();

private:
    void discard();

    std::filesystem::path m_path;
    /// Where any link leads, so that the link itself stays.
    std::filesystem::path m_target;
    std::filesystem::path m_draft;
};

/// Replaces the file in one step: if anything fails, what was there is still there.
void writeFile(const std::filesystem::path& path, std::string_view contents);

/// Makes the folder, and those above it, unless they exist.
void makeFolder(const std::filesystem::path& folder);

/// A UTF-8 name from a document. One that was typed on Windows means the same file everywhere.
std::filesystem::path portablePath(std::string_view name);
/// The file that the relative, UTF-8 `name` means within `folder`; it need not exist. Throws if it
/// lies outside, by its spelling or through a symbolic link, or if `folder` is empty.
std::filesystem::path resolveWithin(const std::filesystem::path& folder, std::string_view name);
/// The absolute folder that holds `file`.
std::filesystem::path folderOf(const std::filesystem::path& file);

} // namespace tapewalk
