#include "engine/formats/onnx/weights.h"

#include "engine/formats/lowerings/deferred.h"

#include <fmt/format.h>

namespace tapewalk::onnx {

Value storedConstant(GraphBuilder& builder, const StoredTensor& tensor, DType dtype) {
    return lowerings::deferredConstant(builder, {dtype, tensor.type.shape},
                                       [tensor] { return tensor.read(); });
}

Weights::Weights(const ModelFile& file, GraphBuilder& builder,
                 const std::map<std::string, Tensor>& replacements)
    : m_builder(builder) {
    for (const StoredTensor& tensor : file.tensors) {
        const auto found = replacements.find(tensor.name);
        if (found == replacements.end())
            continue;
        if (found->second.shape() != tensor.type.shape)
            throw Error(fmt::format("the model's '{}' is {}, but the value given for it is {}",
                                    tensor.name, toString(tensor.type.shape),
                                    toString(found->second.shape())));
        m_replacements[&tensor] = found->second.cast(dtypeIn(builder, tensor.type.dtype));
    }
}

Tensor Weights::replacement(const StoredTensor& tensor) const {
    const auto found = m_replacements.find(&tensor);
    return found == m_replacements.end() ? Tensor() : found->second;
}

Value Weights::operator[](const StoredTensor& weight) {
    Value& input = m_inputs[&weight];
    if (input)
        return input;
    const DType dtype = dtypeIn(m_builder, weight.type.dtype);
    Initializer initializer{replacement(weight)};
    if (!initializer.value && weight.value && weight.value.dtype() == dtype) {
        initializer.value = weight.value;
    } else if (!initializer.value) {
        GraphBuilder recipe;
        initializer.recipe =
            std::make_shared<const Graph>(recipe.extract(storedConstant(recipe, weight, dtype)));
    }
    return input = namedInput(m_builder, std::move(initializer), weight.name);
}

} // namespace tapewalk::onnx
