#include "engine/formats/onnx/model_inputs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace tapewalk::onnx {

namespace {

Error noSuchName(std::string_view kind, const std::string& name,
                 const std::vector<std::string>& names) {
    return Error(
        fmt::format("the model has no {} '{}'; it has {}", kind, name,
                    names.empty() ? "none" : fmt::format("'{}'", fmt::join(names, "', '"))));
}

} // namespace

void fitShape(const ModelPort& port, const Shape& shape, std::map<std::string, Index>& sizes) {
    if (!port.dimensions)
        return;
    const auto misfit = [&](const std::string& more = {}) {
        return Error(fmt::format("the model's input '{}' is {}{}, but the value given for it is {}",
                                 port.name, toString(port), more, toString(shape)));
    };
    if (port.dimensions->size() != shape.size())
        throw misfit();
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const auto& [size, name] = (*port.dimensions)[axis];
        if (size >= 0 && size != shape[axis])
            throw misfit();
        if (size < 0 && sizes.emplace(name, shape[axis]).first->second != shape[axis])
            throw misfit(fmt::format(" with {} = {}", name, sizes[name]));
    }
}

Tensor fitElements(const ModelPort& port, const Tensor& given, DType dtype) {
    for (Index i = 0; dtype == DType::I64 && isFloat(given.dtype()) && i < given.size(); ++i)
        if (given.at(i) != std::trunc(given.at(i)) || std::abs(given.at(i)) >= 0x1p63)
            throw Error(fmt::format("the model's input '{}' takes integers, but is given {}",
                                    port.name, given.at(i)));
    return given.cast(dtype);
}

std::vector<std::string> openDimensions(const ModelFile& file) {
    std::vector<std::string> names;
    std::set<std::string> seen;
    for (const ModelPort& port : file.inputs)
        for (const auto& [size, name] :
             port.dimensions.value_or(std::vector<ModelPort::Dimension>()))
            if (size < 0 && seen.insert(name).second)
                names.push_back(name);
    return names;
}

std::map<std::string, Index> givenDimensions(const ModelFile& file,
                                             const OnnxModel::Options& options) {
    const std::vector<std::string> open = openDimensions(file);
    for (const auto& [name, size] : options.dimensions)
        if (std::ranges::count(open, name) == 0)
            throw noSuchName("open dimension", name, open);

    std::vector<std::string> inputs;
    std::ranges::transform(file.inputs, std::back_inserter(inputs), &ModelPort::name);
    std::map<std::string, Index> sizes = options.dimensions;
    for (const auto& [name, tensor] : options.inputs) {
        const auto port = std::ranges::find(file.inputs, name, &ModelPort::name);
        if (port != file.inputs.end())
            fitShape(*port, tensor.shape(), sizes);
        else if (std::ranges::count(file.tensors, name, &StoredTensor::name) == 0)
            throw noSuchName("input", name, inputs);
    }
    return sizes;
}

bool needsValue(const ModelFile& file, const ModelPort& input) {
    return !input.dimensions || file.onlyShapes(input.name);
}

RandomInput randomInput(const ModelFile& file, std::size_t input) {
    const ModelPort& port = file.inputs[input];
    if (needsValue(file, port))
        throw Error(fmt::format("the model's input '{}' {}, so a value must be given for it",
                                port.name,
                                port.dimensions ? "decides a shape" : "has no stated shape"));
    const auto uses = file.uses.find(port.name);
    return {.seed = static_cast<Index>(input) + 1,
            .bound = uses == file.uses.end() ? 2 : uses->second.rows.value_or(2)};
}

} // namespace tapewalk::onnx
