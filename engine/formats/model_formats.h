#pragma once

// The kinds of file that hold a model, by their endings.

#include "engine/formats/model.h"

namespace tapewalk {

struct ModelFormat {
    /// In lower case, with the dot.
    std::string_view extension;
    /// The most bytes that such a file may have.
    Index sizeLimit = 0;
    /// Other files that it names are looked for within `folder`. Throws Error.
    std::shared_ptr<const Model> (*parse)(std::string_view bytes,
                                          const std::filesystem::path& folder) = nullptr;
    /// In the place of both, for a zip archive, which is read piece by piece.
    std::shared_ptr<const Model> (*open)(const std::filesystem::path& file) = nullptr;
};

/// Whether the file's ending is that of a model, or of one of PyTorch's own files.
bool isModelFile(const std::filesystem::path& path);
/// Throws an Error if there is none. For a file of PyTorch's, that says how to export the model.
const ModelFormat& modelFormatOf(const std::filesystem::path& path);

} // namespace tapewalk
