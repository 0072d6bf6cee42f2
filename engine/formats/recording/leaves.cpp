#include "engine/formats/recording/leaves.h"

#include "engine/formats/lowerings/deferred.h"
#include "engine/formats/model.h"
#include "engine/formats/model_inputs.h"

#include <fmt/format.h>

namespace tapewalk::recording {

Leaves::Leaves(std::shared_ptr<const File> file, GraphBuilder& builder,
               const std::map<std::string, Tensor>& replacements)
    : m_file(std::move(file)), m_builder(builder) {
    for (ValueId id(0); id.index() < m_file->values.size(); id = ValueId(id.index() + 1)) {
        const RecordedValue& value = (*m_file)[id];
        if (value.role == RecordedValue::Role::Computed)
            continue;
        m_bytes += value.type.bytes();
        if (value.role == RecordedValue::Role::Input)
            m_inputs.push_back(id);
        const auto given = replacements.find(value.name);
        if (given == replacements.end())
            continue;
        if (given->second.shape() != value.type.shape)
            throw Error(fmt::format("the recording's '{}' is {}, but the value given for it is {}",
                                    value.name, toString(value.type.shape),
                                    toString(given->second.shape())));
        m_replacements[id] = fitElements({.name = value.name}, given->second, typeOf(id).dtype);
    }
    for (const ValueId id : m_inputs) {
        const RecordedValue& value = (*m_file)[id];
        Initializer initializer;
        if (isDeferred(id)) {
            GraphBuilder recipe;
            initializer.recipe =
                std::make_shared<const Graph>(recipe.extract(elementsOf(id, recipe)));
        } else {
            const auto given = m_replacements.find(id);
            initializer.value = given == m_replacements.end()
                                    ? m_file->read(value.array, typeOf(id))
                                    : given->second;
        }
        const OriginGuard atFirstUse(m_builder, builder.origin());
        placeAt(m_builder.origin(), value.place);
        m_values[id] = namedInput(m_builder, std::move(initializer), value.name);
    }
}

TensorType Leaves::typeOf(ValueId value) const {
    const TensorType& type = (*m_file)[value].type;
    return {dtypeIn(m_builder, type.dtype), type.shape};
}

bool Leaves::isDeferred(ValueId leaf) const {
    // A large recording is drawn before its large arrays are read.
    constexpr Index largeRecording = Index{32} << 20, largeArray = Index{64} << 10;
    return m_bytes > largeRecording && (*m_file)[leaf].type.bytes() > largeArray &&
           !m_replacements.contains(leaf);
}

Value Leaves::elementsOf(ValueId leaf, GraphBuilder& builder) const {
    if (const auto given = m_replacements.find(leaf); given != m_replacements.end())
        return builder.constant(given->second);
    const TensorType type = typeOf(leaf);
    const auto read = [file = m_file, leaf, type] { return file->read((*file)[leaf].array, type); };
    if (isDeferred(leaf))
        return lowerings::deferredConstant(builder, type, read);
    const bool isNumber = type.shape.empty() && isFloat(type.dtype) && (*m_file)[leaf].name.empty();
    return isNumber ? builder.literal(read().at(0), type.dtype) : builder.constant(read());
}

Value Leaves::operator[](ValueId leaf) {
    Value& value = m_values[leaf];
    if (value)
        return value;
    value = elementsOf(leaf, m_builder);
    if (const std::string& name = (*m_file)[leaf].name; !name.empty()) {
        const OriginGuard root(m_builder, Origin{});
        m_builder.name(value, name);
    }
    return value;
}

std::vector<ValueId> Leaves::replaced() const {
    std::vector<ValueId> ids;
    ids.reserve(m_replacements.size());
    for (const auto& [id, tensor] : m_replacements)
        ids.push_back(id);
    return ids;
}

void placeAt(Origin& origin, SourceSpan place) {
    if (!place)
        return;
    origin.call = origin.placeInDocument();
    origin.place = place;
}

} // namespace tapewalk::recording
