#include "engine/formats/onnx/model_file.h"

#include "engine/formats/files.h"

#include <array>

namespace tapewalk::onnx {

namespace {

struct DataType {
    std::string_view name;
    std::optional<StoredType> stored;
};

const DataType* findDataType(Index dataType) {
    using enum StoredType::Kind;
    static constexpr auto types = std::to_array<DataType>({
        {"UNDEFINED"},
        {"FLOAT", StoredType{Float, 4}},
        {"UINT8", StoredType{Unsigned, 1}},
        {"INT8", StoredType{Signed, 1}},
        {"UINT16", StoredType{Unsigned, 2}},
        {"INT16", StoredType{Signed, 2}},
        {"INT32", StoredType{Signed, 4}},
        {"INT64", StoredType{Signed, 8}},
        {"STRING"},
        {"BOOL", StoredType{Bool, 1}},
        {"FLOAT16", StoredType{Float, 2}},
        {"DOUBLE", StoredType{Float, 8}},
        {"UINT32", StoredType{Unsigned, 4}},
        {"UINT64", StoredType{Unsigned, 8}},
        {"COMPLEX64"},
        {"COMPLEX128"},
        {"BFLOAT16", StoredType{BrainFloat, 2}},
        {"FLOAT8E4M3FN"},
        {"FLOAT8E4M3FNUZ"},
        {"FLOAT8E5M2"},
        {"FLOAT8E5M2FNUZ"},
        {"UINT4"},
        {"INT4"},
        {"FLOAT4E2M1"},
    });
    return dataType >= 0 && dataType < std::ssize(types) ? &types[dataType] : nullptr;
}

} // namespace

std::optional<StoredType> storedTypeOf(Index dataType) {
    const DataType* type = findDataType(dataType);
    return type ? type->stored : std::nullopt;
}

std::string dataTypeName(Index dataType) {
    const DataType* type = findDataType(dataType);
    return type ? std::string(type->name) : std::to_string(dataType);
}

Tensor StoredTensor::read() const {
    if (!problem.empty())
        throw Error(problem);
    if (file.empty())
        return value;
    return decodeElements(stored, type.shape,
                          readFilePart(file, offset, type.size() * stored.bytes));
}

std::string_view Metadata::operator[](std::string_view key) const {
    const auto found = entries.find(key);
    return found == entries.end() ? std::string_view() : found->second;
}

bool ModelFile::onlyShapes(const std::string& name) const {
    const auto found = uses.find(name);
    return found != uses.end() && found->second.shaping == found->second.all;
}

} // namespace tapewalk::onnx
