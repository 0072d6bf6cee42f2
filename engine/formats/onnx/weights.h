#pragma once

#include "engine/formats/onnx/model_file.h"

namespace tapewalk::onnx {

/// A model's weights within one builder. Each becomes an input when it is first needed, so that it
/// can be drawn within the module that uses it.
class Weights {
public:
    Weights(const ModelFile& file, GraphBuilder& builder,
            const std::map<std::string, Tensor>& replacements);

    GraphBuilder& builder() const { return m_builder; }
    /// What the user gave in the place of a stored tensor, if anything.
    Tensor replacement(const StoredTensor& tensor) const;
    Value operator[](const StoredTensor& weight);

private:
    GraphBuilder& m_builder;
    std::unordered_map<const StoredTensor*, Tensor> m_replacements;
    std::unordered_map<const StoredTensor*, Value> m_inputs;
};

/// A constant whose elements are read only when a run needs them.
Value storedConstant(GraphBuilder& builder, const StoredTensor& tensor, DType dtype);

} // namespace tapewalk::onnx
