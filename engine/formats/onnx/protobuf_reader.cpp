// The one source that sees protobuf.

#include "engine/formats/files.h"
#include "engine/formats/onnx/model_file.h"

#include <fmt/format.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <charconv>
#include <unordered_set>

namespace tapewalk::onnx {

namespace {

namespace proto = ::ONNX_NAMESPACE;

constexpr int valueMetadataField = 4;
constexpr int nodeMetadataField = 9;
constexpr int graphMetadataField = 16;

bool isDefaultDomain(const std::string& domain) {
    return domain.empty() || domain == "ai.onnx";
}

void noteIfNarrow(StoredType stored, ModelFile& file) {
    if (stored.bytes < 4 && stored.kind != StoredType::Kind::Bool)
        (isFloat(stored.dtype()) ? file.hasNarrowFloats : file.hasNarrowIntegers) = true;
}

/// The elements of a typed field, each of which may be wider than what it stands for.
template <typename Field>
Tensor decodeField(StoredType stored, const Shape& shape, const Field& field) {
    using Element = typename Field::value_type;
    const Index width = std::min<Index>(stored.bytes, sizeof(Element));
    const Index skipped = std::endian::native == std::endian::big ? sizeof(Element) - width : 0;
    std::string bytes;
    for (const Element& element : field)
        bytes.append(reinterpret_cast<const char*>(&element) + skipped, width);
    stored.order = std::endian::native;
    return decodeElements(stored, shape, bytes);
}

Tensor inlineElements(const proto::TensorProto& tensor, StoredType stored, const Shape& shape) {
    if (tensor.has_raw_data())
        return decodeElements(stored, shape, tensor.raw_data());
    switch (tensor.data_type()) {
    case proto::TensorProto::FLOAT:
        return decodeField(stored, shape, tensor.float_data());
    case proto::TensorProto::DOUBLE:
        return decodeField(stored, shape, tensor.double_data());
    case proto::TensorProto::INT64:
        return decodeField(stored, shape, tensor.int64_data());
    case proto::TensorProto::UINT32:
    case proto::TensorProto::UINT64:
        return decodeField(stored, shape, tensor.uint64_data());
    default:
        return decodeField(stored, shape, tensor.int32_data());
    }
}

Index byteCount(const std::string& text) {
    Index count = 0;
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (failure != std::errc() || end != text.data() + text.size() || count < 0)
        throw Error(fmt::format("'{}' is no position in a file", text));
    return count;
}

void locateElements(const proto::TensorProto& tensor, const std::filesystem::path& folder,
                    StoredTensor& result) {
    const Index bytes = result.type.size() * result.stored.bytes;
    std::string location;
    for (const auto& entry : tensor.external_data()) {
        if (entry.key() == "location")
            location = entry.value();
        else if (entry.key() == "offset")
            result.offset = byteCount(entry.value());
        else if (entry.key() == "length" && byteCount(entry.value()) != bytes)
            throw Error(fmt::format("{} takes {} bytes, but there are {}",
                                    toString(result.type.shape), bytes, entry.value()));
    }
    try {
        result.file = resolveWithin(folder, location);
        if (fileSize(result.file) - result.offset < bytes)
            throw Error(fmt::format("'{}' is cut short", location));
    } catch (const Error& error) {
        result.problem = fmt::format("the model's weights are missing: {}", error.what());
    }
}

StoredTensor readTensor(const proto::TensorProto& tensor, const std::string& name,
                        const std::filesystem::path& folder) try {
    StoredTensor result{.name = name};
    result.type.shape.assign(tensor.dims().begin(), tensor.dims().end());
    checkShape(result.type.shape);
    const std::optional<StoredType> stored = storedTypeOf(tensor.data_type());
    if (!stored) {
        result.problem =
            fmt::format("tensors of type {} are not supported", dataTypeName(tensor.data_type()));
        return result;
    }
    result.stored = *stored;
    result.type.dtype = stored->dtype();
    result.isWeight = isFloat(result.type.dtype);
    if (tensor.data_location() == proto::TensorProto::EXTERNAL)
        locateElements(tensor, folder, result);
    else
        result.value = inlineElements(tensor, *stored, result.type.shape);
    return result;
} catch (const Error& error) {
    throw Error(fmt::format("its tensor '{}' is damaged: {}", name, error.what()));
}

/// The value of a Constant node, unless it is sparse or text.
std::optional<StoredTensor> readConstant(const proto::NodeProto& node,
                                         const std::filesystem::path& folder) {
    if (node.op_type() != "Constant" || !isDefaultDomain(node.domain()) ||
        node.attribute_size() != 1 || node.output_size() != 1)
        return std::nullopt;
    const proto::AttributeProto& attribute = node.attribute(0);
    const std::string& kind = attribute.name();
    if (kind == "value")
        return readTensor(attribute.t(), node.output(0), folder);

    proto::TensorProto tensor;
    tensor.set_data_type(kind.starts_with("value_int") ? proto::TensorProto::INT64
                                                       : proto::TensorProto::FLOAT);
    if (kind == "value_int") {
        tensor.add_int64_data(attribute.i());
    } else if (kind == "value_float") {
        tensor.add_float_data(attribute.f());
    } else if (kind == "value_ints" || kind == "value_floats") {
        *tensor.mutable_int64_data() = attribute.ints();
        *tensor.mutable_float_data() = attribute.floats();
        tensor.add_dims(attribute.ints_size() + attribute.floats_size());
    } else {
        return std::nullopt;
    }
    return readTensor(tensor, node.output(0), folder);
}

Node::Attribute readAttribute(const proto::AttributeProto& attribute,
                              const std::filesystem::path& folder) {
    switch (attribute.type()) {
    case proto::AttributeProto::INT:
        return Index{attribute.i()};
    case proto::AttributeProto::FLOAT:
        return double{attribute.f()};
    case proto::AttributeProto::STRING:
        return attribute.s();
    case proto::AttributeProto::INTS:
        return std::vector<Index>(attribute.ints().begin(), attribute.ints().end());
    case proto::AttributeProto::STRINGS:
        return std::vector<std::string>(attribute.strings().begin(), attribute.strings().end());
    case proto::AttributeProto::TENSOR:
        if (const StoredTensor tensor = readTensor(attribute.t(), attribute.name(), folder);
            tensor.problem.empty())
            return tensor.read();
        return {};
    default:
        return {};
    }
}

/// Metadata is newer than the schema of some ONNX releases, to which it is an unknown field.
/// Reading the message without any schema works with all of them.
Metadata readMetadata(const google::protobuf::MessageLite& message, int fieldNumber) {
    Metadata metadata;
    google::protobuf::UnknownFieldSet fields;
    if (!fields.ParseFromString(message.SerializeAsString()))
        return metadata;
    for (int i = 0; i < fields.field_count(); ++i) {
        const google::protobuf::UnknownField& field = fields.field(i);
        proto::StringStringEntryProto entry;
        if (field.number() == fieldNumber &&
            field.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED &&
            entry.ParseFromString(std::string(field.length_delimited())))
            metadata.entries[entry.key()] = entry.value();
    }
    return metadata;
}

Node readNode(const proto::NodeProto& source, const std::filesystem::path& folder) {
    Node node{.name = source.name(),
              .type = isDefaultDomain(source.domain()) ? source.op_type()
                                                       : source.domain() + "." + source.op_type(),
              .inputs = {source.input().begin(), source.input().end()},
              .outputs = {source.output().begin(), source.output().end()},
              .metadata = readMetadata(source, nodeMetadataField),
              .docString = source.doc_string()};
    if (node.outputs.empty())
        throw Error(fmt::format("its node '{}' ({}) has no output", node.name, node.type));
    for (const proto::AttributeProto& attribute : source.attribute())
        node.attributes[attribute.name()] = readAttribute(attribute, folder);
    return node;
}

ModelPort readPort(const proto::ValueInfoProto& value) {
    const auto& tensor = value.type().tensor_type();
    ModelPort port{.name = value.name(),
                   .dtype = storedTypeOf(tensor.elem_type()).value_or(StoredType()).dtype()};
    if (!tensor.has_shape())
        return port;
    port.dimensions.emplace();
    for (const auto& dimension : tensor.shape().dim()) {
        if (dimension.has_dim_value() && dimension.dim_value() >= 0)
            port.dimensions->push_back({.size = dimension.dim_value()});
        // Converters write a question mark for any size that they do not know.
        else if (dimension.dim_param().find_first_not_of("? ") != std::string::npos)
            port.dimensions->push_back({.name = dimension.dim_param()});
        else
            port.dimensions->push_back(
                {.name = fmt::format("{}.{}", port.name, port.dimensions->size())});
    }
    return port;
}

void readPorts(const proto::GraphProto& graph, ModelFile& file) {
    // Old models list their initializers among the inputs too.
    std::unordered_set<std::string_view> initialized;
    for (const proto::TensorProto& tensor : graph.initializer())
        initialized.insert(tensor.name());
    for (const proto::ValueInfoProto& input : graph.input()) {
        if (initialized.contains(input.name()))
            continue;
        const Index dataType = input.type().tensor_type().elem_type();
        const std::optional<StoredType> stored = storedTypeOf(dataType);
        if (!stored)
            throw Error(fmt::format("its input '{}' is {}, and only tensors of floats, integers "
                                    "and booleans are supported",
                                    input.name(),
                                    dataType == 0 ? "no tensor" : dataTypeName(dataType)));
        noteIfNarrow(*stored, file);
        file.inputs.push_back(readPort(input));
    }
    for (const proto::ValueInfoProto& value : graph.value_info()) {
        file.declared[value.name()] = readPort(value);
        file.valueMetadata[value.name()] = readMetadata(value, valueMetadataField);
    }
    for (const proto::ValueInfoProto& output : graph.output())
        file.declared[output.name()] = file.outputs.emplace_back(readPort(output));
}

} // namespace

ModelFile parseModelFile(std::string_view bytes, const std::filesystem::path& folder) {
    proto::ModelProto model;
    if (!model.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) || !model.has_graph())
        throw Error("it is not an ONNX model, or it is damaged or cut short");
    proto::GraphProto& graph = *model.mutable_graph();
    if (graph.output_size() == 0)
        throw Error("the model has no output");
    if (graph.sparse_initializer_size() > 0)
        throw Error("sparse initializers are not supported");
    if (model.opset_import_size() == 0)
        throw Error("the model does not say which opset it uses; it may be cut short");

    ModelFile file{.isFromPyTorch = model.producer_name() == "pytorch"};
    for (const proto::OperatorSetIdProto& opset : model.opset_import())
        if (isDefaultDomain(opset.domain()))
            file.opset = opset.version();
    readPorts(graph, file);
    file.tensors.reserve(graph.initializer_size());
    file.nodes.reserve(graph.node_size());
    for (proto::TensorProto& initializer : *graph.mutable_initializer()) {
        StoredTensor& tensor =
            file.tensors.emplace_back(readTensor(initializer, initializer.name(), folder));
        tensor.isInitializer = true;
        noteIfNarrow(tensor.stored, file);
        // So that a large model is never in memory three times.
        std::string().swap(*initializer.mutable_raw_data());
    }
    for (const proto::NodeProto& node : graph.node()) {
        if (std::optional<StoredTensor> constant = readConstant(node, folder))
            file.tensors.push_back(std::move(*constant));
        else
            file.nodes.push_back(readNode(node, folder));
    }
    graph.clear_initializer();
    graph.clear_node();
    file.metadata = readMetadata(graph, graphMetadataField);
    return file;
}

} // namespace tapewalk::onnx
