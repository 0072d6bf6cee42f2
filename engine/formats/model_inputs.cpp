#include "engine/formats/model_inputs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace tapewalk {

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

std::map<std::string, Index> givenDimensions(const Model& model, const Model::Options& options) {
    const std::vector<std::string> open = model.dimensions();
    for (const auto& [name, size] : options.dimensions)
        if (std::ranges::count(open, name) == 0)
            throw noSuchName("open dimension", name, open);

    std::vector<std::string> inputs;
    std::ranges::transform(model.inputs(), std::back_inserter(inputs), &ModelPort::name);
    std::map<std::string, Index> sizes = options.dimensions;
    for (const auto& [name, tensor] : options.inputs) {
        const auto port = std::ranges::find(model.inputs(), name, &ModelPort::name);
        if (port != model.inputs().end())
            fitShape(*port, tensor.shape(), sizes);
        else if (!model.stores(name))
            throw noSuchName("input", name, inputs);
    }
    return sizes;
}

Index seedOfInput(const Model& model, std::size_t input) {
    const ModelPort& port = model.inputs()[input];
    if (port.needsValue())
        throw Error(fmt::format("the model's input '{}' {}, so a value must be given for it",
                                port.name,
                                port.dimensions ? "decides a shape" : "has no stated shape"));
    return static_cast<Index>(input) + 1;
}

} // namespace tapewalk
