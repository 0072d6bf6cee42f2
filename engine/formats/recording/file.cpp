#include "engine/formats/recording/file.h"

#include "engine/formats/npy.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk::recording {

namespace {

void collectValues(const Argument& argument, std::vector<ValueId>& values) {
    if (const auto* value = std::get_if<ValueId>(&argument.held))
        values.push_back(*value);
    else if (const auto* items = std::get_if<std::vector<Argument>>(&argument.held))
        for (const Argument& item : *items)
            collectValues(item, values);
}

struct FloatKind {
    std::string_view prefix;
    double tolerance;
};

/// Coarsest first.
constexpr FloatKind floatKinds[] = {{"float8", 0.5},   {"bfloat16", 0.1},   {"float16", 0.02},
                                    {"float32", 1e-3}, {"complex64", 1e-3}, {"float64", 1e-7}};

const FloatKind& coarsestKind(const File& file) {
    return *std::find_if(
        std::begin(floatKinds), std::end(floatKinds) - 1, [&](const FloatKind& kind) {
            return std::ranges::any_of(file.values, [&](const RecordedValue& value) {
                return value.frameworkDType.starts_with(kind.prefix);
            });
        });
}

} // namespace

std::vector<ValueId> RecordedOp::operands() const {
    std::vector<ValueId> values;
    for (const Argument& argument : args)
        collectValues(argument, values);
    for (const auto& [key, argument] : named)
        collectValues(argument, values);
    return values;
}

std::string RecordedOp::shortName() const {
    if (const auto own = named.find("name"); name == "custom" && own != named.end())
        if (const auto* text = std::get_if<std::string>(&own->second.held))
            return *text;
    const std::size_t start = name.find('.') + 1;
    return name.substr(start, name.find('.', start) - start);
}

Tensor File::read(ArrayId array, const TensorType& type) const {
    const std::string name = fmt::format("arrays/{}.npy", array.index());
    try {
        constexpr Index longestHeader = Index{1} << 16;
        const Tensor tensor = decodeNpy(archive->read(name, type.size() * 8 + longestHeader));
        if (tensor.shape() != type.shape)
            throw Error(fmt::format("it is {}, and {} is expected", toString(tensor.shape()),
                                    toString(type.shape)));
        return tensor.cast(type.dtype);
    } catch (const Error& error) {
        throw Error(fmt::format("cannot read {} of the recording: {}", name, error.what()));
    }
}

std::string_view File::frameworkName() const {
    return framework == "torch" ? "PyTorch" : framework == "jax" ? "JAX" : "the framework";
}

std::string_view File::coarsestFloat() const {
    return coarsestKind(*this).prefix;
}

double File::tolerance() const {
    return coarsestKind(*this).tolerance;
}

} // namespace tapewalk::recording
