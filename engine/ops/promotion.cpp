// Brings an op's operands to one dtype.

#include "engine/ops/elementwise_rules.h"
#include "engine/tensor/convert.h"

#include <algorithm>
#include <cassert>

namespace tapewalk {
namespace ops {
namespace {

/// Attributes: the dtype.
constinit const Op convert = storedElementwise({
    .name = "cast",
    .shape = [](const Signature& s) { return TensorType{DType(s.attributes.ints[0]), s[0].shape}; },
    .kernel =
        [](const KernelRequest& request) {
            return visitDType(request[0].type.dtype, [&]<typename From>(From) {
                return visitDType(request.result.dtype, [&]<typename To>(To) {
                    const auto function = [](From x) { return convertElement<To>(x); };
                    return mappingKernel<decltype(function), To, From>(request);
                });
            });
        },
    .transpose = [](const Call& call, std::size_t, Value ct) { return cast(ct, call[0].dtype()); },
    .details = [](const ComputeNode& node) { return "to " + toString(node.type.dtype); },
});

std::optional<double> numberOf(const Operand& operand) {
    return operand.value ? literalOf(operand.value) : operand.number;
}

DType commonDType(std::span<const Operand> operands, Promotion promotion, DType floatType) {
    if (promotion == Promotion::Boolean)
        return DType::Bool;
    bool seen[4] = {}, anyNumber = false, wholeNumbers = true;
    for (const Operand& operand : operands) {
        if (const auto number = numberOf(operand)) {
            anyNumber = true;
            wholeNumbers &= std::abs(*number) < 0x1p63 && *number == std::floor(*number);
        } else {
            seen[static_cast<int>(operand.value.dtype())] = true;
        }
    }
    const auto has = [&](DType dtype) { return seen[static_cast<int>(dtype)]; };
    if (has(DType::F64) || has(DType::F32))
        return has(DType::F64) ? DType::F64 : DType::F32;
    if (promotion != Promotion::Float && has(DType::I64) && wholeNumbers)
        return DType::I64;
    if (promotion == Promotion::Select && has(DType::Bool) && !anyNumber)
        return DType::Bool;
    // Numbers alone keep the dtype that one of them was given.
    for (const Operand& operand : operands)
        if (operand.value && literalOf(operand.value) && !has(DType::I64) && !has(DType::Bool) &&
            (isFloat(operand.value.dtype()) || (promotion != Promotion::Float && wholeNumbers &&
                                                operand.value.dtype() == DType::I64)))
            return operand.value.dtype();
    return floatType;
}

} // namespace

std::vector<Strided> broadcastToResult(const KernelRequest& request) {
    std::vector<Strided> operands;
    operands.reserve(request.operands.size());
    const Shape& shape = request.result.shape;
    for (const auto& [type, strides, literal] : request.operands)
        operands.emplace_back(type.dtype, shape, broadcastStrides(type.shape, strides, shape));
    return operands;
}

Value cast(Value x, DType dtype) {
    if (x.dtype() == dtype)
        return x;
    if (const auto number = literalOf(x))
        return x.builder().literal(isFloat(dtype) ? *number : Tensor::scalar(*number, dtype).at(0),
                                   dtype);
    return emit(convert, {x}, {{static_cast<Index>(dtype)}});
}

Value toFloat(Value x) {
    return isFloat(x.dtype()) ? x : cast(x, x.builder().floatType());
}

Family promotionOps() {
    return {&convert};
}

} // namespace ops

Value Op::apply(std::span<const Operand> operands, Attributes attributes) const {
    const auto tensor =
        std::ranges::find_if(operands, [](const Operand& o) { return bool(o.value); });
    assert(tensor != operands.end());
    GraphBuilder& builder = tensor->value.builder();
    const std::size_t masks = promotion == Promotion::Select ? 1 : 0;
    const DType common = ops::commonDType(operands.subspan(masks), promotion, builder.floatType());
    std::vector<Value> values(operands.size());
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const DType dtype = i < masks ? DType::Bool : common;
        const Value value = operands[i].value;
        if (!value)
            values[i] = builder.literal(operands[i].number, dtype);
        else
            values[i] = promotion == Promotion::None ? value : ops::cast(value, dtype);
    }
    return builder.emit(*this, values, std::move(attributes));
}

} // namespace tapewalk
