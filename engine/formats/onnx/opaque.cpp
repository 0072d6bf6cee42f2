#include "engine/formats/onnx/opaque.h"

#include "engine/graph/graph_builder.h"

#include <algorithm>

namespace tapewalk::onnx {

namespace {

/// Each such node has an op of its own, for the sake of the name, and keeps it alive.
struct OpaquePayload : Payload {
    std::string name;
    Op op;
    TensorType type;
    bool typeKnown = false;
};

const OpaquePayload& opaqueOf(const Attributes& attributes) {
    return static_cast<const OpaquePayload&>(*attributes.payload);
}

Value opaqueLike(const Call& call, std::span<const Value> operands, const TensorType& type) {
    return opaque(call.result().builder(), opaqueOf(call.attributes()).name, operands, type);
}

constinit const Op opaqueOp{
    .shape = [](const Signature& call) { return opaqueOf(call.attributes).type; },
    .kernel =
        [](const KernelRequest& request) {
            return makeKernel([name = opaqueOf(request.attributes).name](const Buffers&) {
                throw Error("the operator " + name + " cannot be run");
            });
        },
    .jvp = [](const Call& call, std::size_t,
              Value tangent) { return opaqueLike(call, {&tangent, 1}, call.result().type()); },
    .transpose =
        [](const Call& call, std::size_t operand, Value cotangent) {
            return opaqueLike(call, {&cotangent, 1}, call[operand].type());
        },
    .batch =
        [](const Call& call, const Batch& batch) {
            TensorType type = call.result().type();
            type.shape.insert(type.shape.begin(), batch.size);
            return opaqueLike(call, batch.operands, type);
        },
    .details = [](const ComputeNode& node) -> std::string {
        return opaqueOf(node.attributes).typeKnown ? "cannot be run" : "shape unknown";
    },
};

} // namespace

Value opaque(GraphBuilder& builder, const std::string& name, std::span<const Value> operands,
             const std::optional<TensorType>& type) {
    auto payload = std::make_shared<OpaquePayload>();
    // An op's name goes into formulas as it stands.
    payload->name = name;
    std::ranges::replace_if(
        payload->name,
        [](char c) { return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9'); },
        '.');
    payload->op = opaqueOp;
    payload->op.name = payload->name;
    payload->type = type.value_or(TensorType{builder.floatType(), {}});
    payload->typeKnown = type.has_value();
    return builder.emit(payload->op, operands, {.payload = payload});
}

} // namespace tapewalk::onnx
