#pragma once

// The files that a document depends on, so that none is written over or left behind.

#include <filesystem>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

namespace tapewalk {

struct LoadedFile {
    /// Where it is looked for, relative to the document's folder.
    std::filesystem::path name;
    /// Where it is.
    std::filesystem::path file;
};

/// The strings of a text that could name a file for `load`. The text may have errors.
std::vector<std::string> fileNamesIn(std::string_view text);
/// Those of `names` that `load` finds in `folder`, and the files in which models among them keep
/// their weights. It may have to read a model.
std::vector<LoadedFile> filesLoaded(const std::filesystem::path& folder,
                                    std::span<const std::string> names);
/// A document's own file, which may be a model, and all that it loads by `names`.
std::vector<std::filesystem::path> sourcesOf(const std::filesystem::path& document,
                                             std::span<const std::string> names);

/// Those of `files` that a document in `folder` would lack. Throws an Error if it would load
/// something else in the place of one.
std::vector<LoadedFile> missingFrom(const std::filesystem::path& folder,
                                    std::span<const LoadedFile> files,
                                    const std::stop_token& stop = {});
/// Copies what is missingFrom() the folder. No file appears until all have been written.
void copyInto(const std::filesystem::path& folder, std::span<const LoadedFile> files,
              const std::stop_token& stop = {});

} // namespace tapewalk
