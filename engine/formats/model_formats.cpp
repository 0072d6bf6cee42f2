#include "engine/formats/model_formats.h"

#include "engine/formats/files.h"
#include "engine/formats/onnx.h"
#include "engine/formats/recording.h"

#include <algorithm>
#include <climits>

namespace tapewalk {

namespace {

template <typename Format>
std::shared_ptr<const Model> parseAs(std::string_view bytes, const std::filesystem::path& folder) {
    return std::make_shared<const Format>(Format::parse(bytes, folder));
}

constexpr ModelFormat modelFormats[] = {
    // Protobuf holds no more; a larger model keeps its weights in other files.
    {".onnx", INT_MAX, parseAs<OnnxModel>},
    {.extension = ".tapez",
     .open = [](const std::filesystem::path& file) -> std::shared_ptr<const Model> {
         return std::make_shared<const Recording>(ZipArchive::open(file));
     }},
};

const ModelFormat* findModelFormat(const std::filesystem::path& path) {
    const auto* found =
        std::ranges::find(modelFormats, lowerCaseExtension(path), &ModelFormat::extension);
    return found == std::end(modelFormats) ? nullptr : found;
}

bool isPyTorchFile(const std::filesystem::path& path) {
    const std::string extension = lowerCaseExtension(path);
    return extension == ".pt" || extension == ".pth" || extension == ".pt2" ||
           extension == ".ckpt" || extension == ".safetensors";
}

} // namespace

bool isModelFile(const std::filesystem::path& path) {
    return findModelFormat(path) || isPyTorchFile(path);
}

const ModelFormat& modelFormatOf(const std::filesystem::path& path) {
    if (const ModelFormat* format = findModelFormat(path))
        return *format;
    fileSize(path); // A missing file is reported as such.
    throw unreadable(path, isPyTorchFile(path) ? OnnxModel::howToExport
                                               : "its name does not end like that of a model");
}

} // namespace tapewalk
