#pragma once

#include "engine/formats/recording/file.h"
#include "engine/graph/graph_builder.h"

namespace tapewalk::recording {

/// A recording's leaves within one builder. The inputs are made at once, in the file's order, and
/// the constants when they are first needed.
class Leaves {
public:
    /// `replacements` holds values to use in the place of the recorded ones, by their names.
    Leaves(std::shared_ptr<const File> file, GraphBuilder& builder,
           const std::map<std::string, Tensor>& replacements);

    const std::shared_ptr<const File>& file() const { return m_file; }
    GraphBuilder& builder() const { return m_builder; }
    const std::vector<ValueId>& inputs() const { return m_inputs; }
    Value operator[](ValueId leaf);
    /// The leaves that do not hold their recorded elements.
    std::vector<ValueId> replaced() const;
    /// A recorded type, in the builder's precision.
    TensorType typeOf(ValueId value) const;

private:
    Value elementsOf(ValueId leaf, GraphBuilder& builder) const;
    bool isDeferred(ValueId leaf) const;

    std::shared_ptr<const File> m_file;
    GraphBuilder& m_builder;
    std::vector<ValueId> m_inputs;
    std::map<ValueId, Tensor> m_replacements;
    std::unordered_map<ValueId, Value> m_values;
    Index m_bytes = 0;
};

/// Moves to a place in the recorded program, if there is one, and keeps the call in the document.
void placeAt(Origin& origin, SourceSpan place);

} // namespace tapewalk::recording
