#include "engine/ops/generators.h"
#include "engine/tensor/number_text.h"

#include <bit>

namespace tapewalk::ops {
namespace {

constinit const Op filled{
    .name = "full",
    .shape = generatedType,
    .kernel = generator([](Index, Index, Index, double value) { return value; }),
    .named = [](const Attributes& a) { return NamedAttributes{{"value", a.real}}; },
    .details = [](const ComputeNode& node) { return "all " + formatNumber(node.attributes.real); },
};

/// The integer is the number of columns.
constinit const Op diagonal{
    .name = "eye",
    .shape = generatedType,
    .kernel =
        generator([](Index i, Index, Index columns, double) { return i / columns == i % columns; }),
};

/// The real is the start, and the integer holds the bits of the step.
constinit const Op counting{
    .name = "arange",
    .shape = generatedType,
    .kernel = generator([](Index i, Index, Index step, double start) {
        return start + static_cast<double>(i) * std::bit_cast<double>(step);
    }),
    .named =
        [](const Attributes& a) {
            return NamedAttributes{{"start", a.real},
                                   {"step", std::bit_cast<double>(generatorInteger(a))}};
        },
};

/// The real is the first element, and the integer holds the bits of the last.
constinit const Op spaced{
    .name = "linspace",
    .shape = generatedType,
    .kernel = generator([](Index i, Index count, Index lastBits, double first) {
        const auto last = std::bit_cast<double>(lastBits);
        if (i == 0 || i == count - 1)
            return i == 0 ? first : last;
        return first + static_cast<double>(i) * ((last - first) / static_cast<double>(count - 1));
    }),
    .named =
        [](const Attributes& a) {
            return NamedAttributes{{"first", a.real},
                                   {"last", std::bit_cast<double>(generatorInteger(a))}};
        },
};

} // namespace

Value generate(GraphBuilder& builder, const Op& op, const TensorType& type, Index integer,
               double real) {
    return builder.emit(op, {},
                        {joined({static_cast<Index>(type.dtype), integer}, type.shape), real});
}

Value full(GraphBuilder& builder, const TensorType& type, double value) {
    return generate(builder, filled, type, 0, value);
}

Value uniform(GraphBuilder& builder, const TensorType& type, double value) {
    return broadcastTo(builder.literal(value, type.dtype), type.shape);
}

bool isZeroConstant(Value x) {
    return (x.node().isLiteral() || x.node().op == &filled) && x.node().attributes.real == 0;
}

Value eye(GraphBuilder& builder, Index rows, Index columns, DType dtype) {
    return generate(builder, diagonal, {dtype, {rows, columns}}, columns);
}

Value arange(GraphBuilder& builder, double start, double step, Index count, DType dtype) {
    return generate(builder, counting, {dtype, {count}}, std::bit_cast<Index>(step), start);
}

Value linspace(GraphBuilder& builder, double first, double last, Index count) {
    return generate(builder, spaced, {builder.floatType(), {count}}, std::bit_cast<Index>(last),
                    first);
}

Family constantOps() {
    return {&filled, &diagonal, &counting, &spaced};
}

} // namespace tapewalk::ops
