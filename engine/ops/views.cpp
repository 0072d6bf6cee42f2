// Ops that see the same buffer through other strides. Only a reshape ever has to copy.

#include "engine/ops/common_rules.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tapewalk::ops {
namespace {

TensorType givenShape(const Signature& signature) {
    return {signature[0].dtype, signature.attributes.ints};
}

std::optional<Layout> sameLayout(const KernelRequest& request) {
    return Layout{0, request[0].strides};
}

/// Each new axis must lie within a run of old axes that are adjacent in memory.
std::optional<Layout> reshapedLayout(const KernelRequest& request) {
    const Shape &from = request[0].type.shape, &to = request.result.shape;
    Layout layout{0, denseStrides(to)};
    if (isDense(from, request[0].strides))
        return layout;
    auto old = from.size();
    Index left = 1, stride = 0;
    for (auto axis = to.size(); axis-- > 0;) {
        while (left % to[axis] != 0) {
            --old;
            if (from[old] == 1)
                continue;
            if (left == 1)
                stride = request[0].strides[old];
            else if (request[0].strides[old] != stride * left)
                return std::nullopt;
            left *= from[old];
        }
        layout.strides[axis] = stride;
        stride *= to[axis];
        left /= to[axis];
    }
    return layout;
}

/// Attributes: the shape.
constinit const Op reshaping{
    .name = "reshape",
    .shape = givenShape,
    .view = reshapedLayout,
    .kernel =
        [](const KernelRequest& request) {
            return makeKernel([source = stridedOf(request[0])](const Buffers& io) {
                source.gather(io.operands[0], io.result);
            });
        },
    .transpose = [](const Call& call, std::size_t,
                    Value ct) { return reshape(ct, call[0].shape()); },
    .batch =
        [](const Call& call, const Batch& batch) {
            return reshape(batch.operands[0], joined({batch.size}, call.result().shape()));
        },
    .cost = {.memoryBound = true},
};

/// Attributes: for each axis of the result, the operand's.
constinit const Op permuting{
    .name = "transpose",
    .notation = {"$0ᵀ", "{$0}^\\top", "transpose", Notation::Power},
    .shape =
        [](const Signature& s) {
            return TensorType{s[0].dtype, permuted(s[0].shape, s.attributes.ints)};
        },
    .view = [](const KernelRequest& request) -> std::optional<Layout> {
        return Layout{0, permuted(request[0].strides, request.attributes.ints)};
    },
    .transpose =
        [](const Call& call, std::size_t, Value ct) {
            const Axes& axes = call.attributes().ints;
            Axes inverse(axes.size());
            for (std::size_t i = 0; i < axes.size(); ++i)
                inverse[axes[i]] = static_cast<Index>(i);
            return transpose(ct, inverse);
        },
    .batch =
        [](const Call& call, const Batch& batch) {
            Axes axes{0};
            for (const Index axis : call.attributes().ints)
                axes.push_back(axis + 1);
            return transpose(batch.operands[0], axes);
        },
    .cost = {.memoryBound = true},
    .named = [](const Attributes& a) { return NamedAttributes{{"axes", a.ints}}; },
    .details =
        [](const ComputeNode& node) {
            const Axes& axes = node.attributes.ints;
            return axes.size() == 2 ? "" : fmt::format("axes {}", fmt::join(axes, ", "));
        },
};

/// Attributes: the shape.
constinit const Op broadcasting{
    .name = "broadcast_to",
    .notation = {.text = "broadcast($0)", .symbol = "broadcast"},
    .elementwise = true,
    .shape = givenShape,
    .view = [](const KernelRequest& request) -> std::optional<Layout> {
        return Layout{
            0, broadcastStrides(request[0].type.shape, request[0].strides, request.result.shape)};
    },
    .transpose = passThrough,
    .batch =
        [](const Call& call, const Batch& batch) {
            return broadcastTo(alignBatch(batch.operands[0], call.result().rank()),
                               joined({batch.size}, call.result().shape()));
        },
    .cost = {.memoryBound = true},
};

} // namespace

constinit const Op stopGradient{
    .name = "stop_gradient",
    .help = "The same value, through which no derivative flows.",
    .arity = 1,
    .elementwise = true,
    .shape = sameAsOperand,
    .view = sameLayout,
    .batch = batchAligned,
    .cost = {.memoryBound = true},
};

constinit const Op identity{
    .name = "identity",
    .notation = {"$0", "$0", "=", Notation::Power},
    .elementwise = true,
    .shape = sameAsOperand,
    .view = sameLayout,
    .jvp = passThrough,
    .transpose = passThrough,
    .batch = batchAligned,
    .cost = {.memoryBound = true},
};

Value reshape(Value x, Shape shape) {
    const auto refuse = [&](std::string_view why) {
        throw Error(fmt::format("reshape: cannot make {} into [{}]; {}", toString(x.shape()),
                                fmt::join(shape, ", "), why));
    };
    if (std::ranges::count(shape, -1) > 1)
        refuse("only one size may be -1");
    Shape sizes = shape;
    const auto open = std::ranges::find(sizes, -1);
    if (open != sizes.end())
        *open = 1;
    checkShape(sizes);
    if (const Index rest = elementCount(sizes); open != sizes.end() && rest > 0)
        *open = x.size() / rest;
    if (elementCount(sizes) != x.size())
        refuse(fmt::format("the sizes must multiply to {}", x.size()));
    return sizes == x.shape() ? x : emit(reshaping, {x}, {std::move(sizes)});
}

Value flatten(Value x, Index start) {
    if (x.rank() == 0)
        return reshape(x, {1});
    const auto cut = x.shape().begin() + normalizeAxis("flatten", start, x.rank());
    return reshape(x, joined({x.shape().begin(), cut}, {elementCount({cut, x.shape().end()})}));
}

Value expandDims(Value x, Index axis) {
    Shape shape = x.shape();
    shape.insert(shape.begin() + normalizeAxis("expand_dims", axis, x.rank() + 1), 1);
    return reshape(x, std::move(shape));
}

Value transpose(Value x, Axes axes) {
    for (Index& axis : axes)
        axis = normalizeAxis("transpose", axis, x.rank());
    const Axes unmoved = allAxes(x.rank());
    if (!std::ranges::is_permutation(axes, unmoved))
        throw Error(fmt::format("transpose: the axes [{}] must name each axis of {} once",
                                fmt::join(axes, ", "), toString(x.shape())));
    return axes == unmoved ? x : emit(permuting, {x}, {std::move(axes)});
}

Value transpose(Value x) {
    Axes axes = allAxes(x.rank());
    std::ranges::reverse(axes);
    return transpose(x, std::move(axes));
}

Value swapAxes(Value x, Index a, Index b) {
    Axes axes = allAxes(x.rank());
    const Index first = normalizeAxis("transpose", a, x.rank());
    const Index second = normalizeAxis("transpose", b, x.rank());
    std::swap(axes[first], axes[second]);
    return transpose(x, std::move(axes));
}

Value moveAxis(Value x, Index from, Index to) {
    from = normalizeAxis("transpose", from, x.rank());
    to = normalizeAxis("transpose", to, x.rank());
    Axes axes = allAxes(x.rank());
    axes.erase(axes.begin() + from);
    axes.insert(axes.begin() + to, from);
    return transpose(x, std::move(axes));
}

Value broadcastTo(Value x, const Shape& shape) {
    if (x.shape() == shape)
        return x;
    if (broadcastShapes(x.shape(), shape) != shape)
        throw Error(fmt::format("broadcast_to: cannot stretch {} to {}; only a size of 1 stretches",
                                toString(x.shape()), toString(shape)));
    return emit(broadcasting, {x}, {shape});
}

Family viewOps() {
    return {&reshaping, &permuting, &broadcasting, &stopGradient, &identity};
}

} // namespace tapewalk::ops
