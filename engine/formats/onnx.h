#pragma once

// ONNX models. A file is parsed once, and then lowered onto the op catalog as often as needed:
// as a program of its own, or as a function that another program calls.

#include "engine/transforms/program.h"

#include <filesystem>
#include <map>

namespace tapewalk {

namespace onnx {
struct ModelFile;
class Weights;
} // namespace onnx

/// An input or an output of a model, as its file declares it.
struct ModelPort {
    struct Dimension {
        /// Negative if the model leaves it open.
        Index size = -1;
        /// What an open dimension is called: "batch".
        std::string name;
    };

    std::string name;
    DType dtype = DType::F32;
    /// Nothing if even the rank is open.
    std::optional<std::vector<Dimension>> dimensions;
};

/// "f32[batch×3×224×224]".
std::string toString(const ModelPort& port);

/// Whether the file's ending is that of a model: `.onnx`, or one of PyTorch's, for which
/// OnnxModel::read says how to export it.
bool isModelFile(const std::filesystem::path& path);

/// A parsed model. It is immutable, cheap to copy and safe to share between threads.
class OnnxModel {
public:
    struct Options {
        /// Values for inputs, or in the place of weights, by their ONNX names. Inputs that are not
        /// here get seeded random values, with a notice.
        std::map<std::string, Tensor> inputs;
        /// Sizes for open dimensions that no given input fixes. The default is 1, with a notice.
        std::map<std::string, Index> dimensions;
        std::stop_token stop;
        /// What all floats but doubles are computed in.
        DType precision = DType::F32;
    };

    /// Throws Error. Weights in other files are read only when a run needs them.
    static OnnxModel read(const std::filesystem::path& path);
    /// The same from a file's contents. External weights are looked for within `folder`.
    static OnnxModel parse(std::string_view bytes, const std::filesystem::path& folder = {});

    /// What a caller has to supply, in order; weights are not among them.
    const std::vector<ModelPort>& inputs() const;
    const std::vector<ModelPort>& outputs() const;
    /// The names of the inputs' open dimensions.
    std::vector<std::string> dimensions() const;
    /// F64 if an input is of doubles, otherwise F32.
    DType floatType() const;
    const onnx::ModelFile& file() const { return *m_file; }

    /// The model as a whole program. Its first output of floats comes first.
    Program toProgram(const Options& options) const;

private:
    explicit OnnxModel(std::shared_ptr<const onnx::ModelFile> file) : m_file(std::move(file)) {}

    std::shared_ptr<const onnx::ModelFile> m_file;
};

/// A model as a function within one builder, which must outlive it. Its float weights become
/// inputs under their ONNX names, once, however often it is called. All floats but doubles
/// take the builder's float type.
class ModelFunction {
public:
    struct Result {
        /// In the order of OnnxModel::outputs().
        std::vector<Value> outputs;
        /// For Program::cannotRun: unsupported operators, or missing weights. Usually empty.
        std::string cannotRun;
        /// For Program::notices.
        std::vector<std::string> notices;
    };

    /// `replacements` holds values to use in the place of stored weights; other names are ignored.
    ModelFunction(OnnxModel model, GraphBuilder& builder,
                  const std::map<std::string, Tensor>& replacements = {});

    const OnnxModel& model() const { return m_model; }
    /// Every float weight, by name.
    std::map<std::string, Value> weights() const;
    /// Lowers the model in the builder's present scope, and adds none around it. `inputs` follows
    /// OnnxModel::inputs(), and `weights` stands in for any of the model's own, so that a transform
    /// can vary them. Throws Error if a count, a name or a shape does not fit.
    Result operator()(std::span<const Value> inputs,
                      const std::map<std::string, Value>& weights = {}) const;

private:
    OnnxModel m_model;
    std::shared_ptr<onnx::Weights> m_weights;
};

} // namespace tapewalk
