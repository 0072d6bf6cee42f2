#pragma once

#include "engine/formats/model.h"

namespace tapewalk {

namespace onnx {
struct ModelFile;
} // namespace onnx

/// A parsed ONNX file. It is cheap to copy.
class OnnxModel : public Model {
public:
    /// Why a file that PyTorch saved cannot be read, and what to do.
    static constexpr std::string_view howToExport =
        "it is PyTorch's own kind of file, and Tapewalk reads ONNX. Export the model with:\n"
        "    model.eval()\n"
        "    torch.onnx.export(model, (example_input,), \"model.onnx\")";

    /// Throws Error. Weights in other files are looked for within `folder`, and are read only when
    /// a run needs them.
    static OnnxModel parse(std::string_view bytes, const std::filesystem::path& folder = {});

    const std::vector<ModelPort>& inputs() const override;
    const std::vector<ModelPort>& outputs() const override;
    bool stores(const std::string& name) const override;
    std::unique_ptr<ModelFunction>
    instantiate(GraphBuilder& builder,
                const std::map<std::string, Tensor>& replacements) const override;
    std::string_view sourceLine(SourceSpan place) const override;
    std::vector<std::filesystem::path> otherFiles() const override;
    Index tensorBytes() const override;

    const onnx::ModelFile& file() const { return *m_file; }

private:
    explicit OnnxModel(std::shared_ptr<const onnx::ModelFile> file) : m_file(std::move(file)) {}

    std::shared_ptr<const onnx::ModelFile> m_file;
};

} // namespace tapewalk
