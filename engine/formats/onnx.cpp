#include "engine/formats/onnx.h"

#include "engine/formats/files.h"
#include "engine/formats/onnx/lowering.h"
#include "engine/formats/onnx/model_inputs.h"
#include "engine/formats/onnx/module_paths.h"
#include "engine/formats/onnx/operators.h"
#include "engine/ops/ops.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

namespace tapewalk {

namespace {

constexpr std::size_t modelNodeLimit = 2'000'000;

bool isPyTorchFile(const std::filesystem::path& path) {
    const std::string extension = lowerCaseExtension(path);
    return extension == ".pt" || extension == ".pth" || extension == ".pt2" ||
           extension == ".ckpt" || extension == ".safetensors";
}

constexpr std::string_view howToExport =
    "it is PyTorch's own kind of file, and Tapewalk reads ONNX. Export the model with:\n"
    "    model.eval()\n"
    "    torch.onnx.export(model, (example_input,), \"model.onnx\")";

void countUses(onnx::ModelFile& file) {
    file.uses.reserve(file.tensors.size() + file.nodes.size() + file.inputs.size());
    std::unordered_map<std::string_view, Index> rows(file.tensors.size());
    for (const onnx::StoredTensor& tensor : file.tensors)
        if (tensor.type.rank() > 0)
            rows[tensor.name] = tensor.type.shape[0];
    for (const onnx::Node& node : file.nodes) {
        const onnx::Operator* op = onnx::findOperator(node.type);
        for (std::size_t i = 0; i < node.inputs.size(); ++i) {
            onnx::ModelFile::Uses& uses = file.uses[node.inputs[i]];
            ++uses.all;
            uses.shaping += op && onnx::includes(op->shaping, i);
            if (node.type == "Gather" && i == 1 && rows.contains(node.inputs[0]))
                uses.rows = std::min(uses.rows.value_or(INT64_MAX), rows[node.inputs[0]]);
        }
    }
    file.uses.erase("");
    for (const ModelPort& output : file.outputs) {
        ++file.uses[output.name].all;
        file.uses[output.name].isOutput = true;
    }
    for (onnx::StoredTensor& tensor : file.tensors)
        tensor.isWeight = tensor.isWeight && !file.onlyShapes(tensor.name);
}

/// Seeded values for an input, with notices of all that is assumed.
Initializer assumedInput(const onnx::ModelFile& file, std::size_t input, DType dtype,
                         std::map<std::string, Index>& sizes, std::vector<std::string>& notices) {
    const ModelPort& port = file.inputs[input];
    const onnx::RandomInput random = onnx::randomInput(file, input);
    Shape shape;
    for (const auto& [size, name] : *port.dimensions) {
        if (size < 0 && sizes.emplace(name, 1).second)
            notices.push_back(fmt::format("The dimension '{0}' is open, and is taken as 1. "
                                          "Set it with --dim {0}=N.",
                                          name));
        shape.push_back(size < 0 ? sizes[name] : size);
    }
    GraphBuilder recipe(isFloat(dtype) ? dtype : DType::F64);
    const Value value =
        isFloat(dtype) ? ops::randn(recipe, shape, random.seed)
                       : ops::cast(ops::randint(recipe, random.bound, shape, random.seed), dtype);
    notices.push_back(fmt::format("The input '{0}' is not given, and holds seeded random values, "
                                  "{1}. Give it with --input {0}=FILE.npy.",
                                  port.name, toString(value.type())));
    return {.recipe = std::make_shared<const Graph>(recipe.extract(value))};
}

/// `value`, in the dtype that the model takes for what it calls `name`.
Value inModelDType(Value value, DType declared, const std::string& name) {
    if (declared == DType::I64 && isFloat(value.dtype()))
        throw Error(fmt::format("the model's input '{}' takes integers, but is given {}", name,
                                toString(value.type())));
    return ops::cast(value, onnx::dtypeIn(value.builder(), declared));
}

} // namespace

std::string toString(const ModelPort& port) {
    std::string sizes;
    for (const auto& [size, name] : port.dimensions.value_or(std::vector<ModelPort::Dimension>(1)))
        sizes += (sizes.empty() ? "" : "×") + (size >= 0      ? std::to_string(size)
                                               : name.empty() ? "…"
                                                              : name);
    return toString(port.dtype) + (sizes.empty() ? "" : "[" + sizes + "]");
}

bool isModelFile(const std::filesystem::path& path) {
    return lowerCaseExtension(path) == ".onnx" || isPyTorchFile(path);
}

OnnxModel OnnxModel::read(const std::filesystem::path& path) {
    // Protobuf holds no more; a larger model keeps its weights in other files.
    const std::string bytes =
        isPyTorchFile(path) ? readFilePart(path, 0, 0) : readFile(path, INT_MAX);
    try {
        if (isPyTorchFile(path))
            throw Error(std::string(howToExport));
        return parse(bytes, folderOf(path));
    } catch (const Error& error) {
        throw Error(fmt::format("cannot read '{}': {}", toUtf8(path.filename()), error.what()));
    }
}

OnnxModel OnnxModel::parse(std::string_view bytes, const std::filesystem::path& folder) {
    if (bytes.starts_with("PK\3\4"))
        throw Error(std::string(howToExport));
    if (bytes.starts_with("version https://git-lfs"))
        throw Error("it is a pointer of Git LFS, not the model; fetch that with 'git lfs pull'");
    onnx::ModelFile file = onnx::parseModelFile(bytes, folder);
    countUses(file);
    onnx::findModules(file);
    return OnnxModel(std::make_shared<const onnx::ModelFile>(std::move(file)));
}

const std::vector<ModelPort>& OnnxModel::inputs() const {
    return m_file->inputs;
}

const std::vector<ModelPort>& OnnxModel::outputs() const {
    return m_file->outputs;
}

std::vector<std::string> OnnxModel::dimensions() const {
    return onnx::openDimensions(*m_file);
}

DType OnnxModel::floatType() const {
    return std::ranges::count(inputs(), DType::F64, &ModelPort::dtype) > 0 ? DType::F64
                                                                           : DType::F32;
}

Program OnnxModel::toProgram(const Options& options) const {
    Program program;
    GraphBuilder& builder = *program.builder;
    builder.setFloatType(options.precision);
    builder.setNodeLimit(modelNodeLimit);
    builder.setStopToken(options.stop);

    std::map<std::string, Index> sizes = onnx::givenDimensions(*m_file, options);
    std::vector<onnx::Argument> arguments;
    for (const ModelPort& port : inputs()) {
        const DType dtype = onnx::dtypeIn(builder, port.dtype);
        const auto given = options.inputs.find(port.name);
        const Initializer initializer =
            given == options.inputs.end()
                ? assumedInput(*m_file, arguments.size(), dtype, sizes, program.notices)
                : Initializer{onnx::fitElements(port, given->second, dtype)};
        if (m_file->onlyShapes(port.name))
            arguments.push_back({.constant = initializer.value});
        else
            arguments.push_back({.value = onnx::namedInput(builder, initializer, port.name)});
    }

    onnx::Weights weights(*m_file, builder, options.inputs);
    ModelFunction::Result result = onnx::lower(*m_file, weights, arguments, {}, sizes);
    for (const ModelPort& port : outputs()) {
        Value value = result.outputs[program.outputs.size()];
        // An output has a node of its own, so that it takes no input's name.
        if (value.node().isLeaf())
            value = ops::identity(value);
        builder.name(value, port.name);
        program.outputs.push_back({port.name, value});
    }
    const auto first = std::ranges::find_if(program.outputs, [](const Program::Output& output) {
        return isFloat(output.value.dtype());
    });
    if (first != program.outputs.end())
        std::rotate(program.outputs.begin(), first, first + 1);
    std::ranges::move(result.notices, std::back_inserter(program.notices));
    program.cannotRun = std::move(result.cannotRun);
    return program;
}

ModelFunction::ModelFunction(OnnxModel model, GraphBuilder& builder,
                             const std::map<std::string, Tensor>& replacements)
    : m_model(std::move(model)),
      m_weights(std::make_shared<onnx::Weights>(m_model.file(), builder, replacements)) {}

std::map<std::string, Value> ModelFunction::weights() const {
    std::map<std::string, Value> values;
    for (const onnx::StoredTensor& tensor : m_model.file().tensors)
        if (tensor.isWeight)
            values.emplace(tensor.name, (*m_weights)[tensor]);
    return values;
}

ModelFunction::Result ModelFunction::operator()(std::span<const Value> inputs,
                                                const std::map<std::string, Value>& weights) const {
    const onnx::ModelFile& file = m_model.file();
    if (inputs.size() != file.inputs.size())
        throw Error(fmt::format("the model takes {} inputs, but is given {}", file.inputs.size(),
                                inputs.size()));
    std::map<std::string, Index> sizes;
    std::vector<onnx::Argument> arguments;
    for (const ModelPort& port : file.inputs) {
        const Value input = inputs[arguments.size()];
        onnx::fitShape(port, input.shape(), sizes);
        arguments.push_back({.value = inModelDType(input, port.dtype, port.name)});
    }

    std::map<std::string, Value> standIns;
    for (const onnx::StoredTensor& tensor : file.tensors) {
        const auto given = weights.find(tensor.name);
        if (given == weights.end() || !tensor.isWeight)
            continue;
        if (given->second.shape() != tensor.type.shape)
            throw Error(fmt::format("the model's weight '{}' is {}, but is given {}", tensor.name,
                                    toString(tensor.type.shape), toString(given->second.shape())));
        standIns[tensor.name] = inModelDType(given->second, tensor.type.dtype, tensor.name);
    }
    for (const auto& [name, value] : weights)
        if (!standIns.contains(name))
            throw Error(fmt::format("the model has no weight '{}'", name));
    return onnx::lower(file, *m_weights, arguments, standIns, sizes);
}

} // namespace tapewalk
