// Taking tensors apart along their axes, and putting them together.

#include "engine/ops/common_rules.h"
#include "engine/tensor/address_space.h"
#include "engine/tensor/parallel.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

namespace tapewalk::ops {
namespace {

/// A part of a whole: the attributes of a slice and of its transposes.
struct Part {
    Shape whole;
    std::vector<Range> ranges;

    static Part of(const Attributes& attributes) {
        Part part;
        for (auto n = attributes.ints.begin(); n != attributes.ints.end(); n += 5) {
            part.whole.push_back(n[0]);
            part.ranges.push_back({n[1], n[2], n[3], n[4] != 0});
        }
        return part;
    }
    Attributes attributes() const {
        Attributes packed;
        for (std::size_t axis = 0; axis < whole.size(); ++axis) {
            const Range& r = ranges[axis];
            packed.ints.insert(packed.ints.end(), {whole[axis], r.start, r.count, r.step, r.drop});
        }
        return packed;
    }
    Shape shape() const {
        Shape sizes;
        for (const Range& range : ranges)
            if (!range.drop)
                sizes.push_back(range.count);
        return sizes;
    }
    Layout within(const Strides& strides) const {
        Layout layout;
        const bool empty = elementCount(shape()) == 0;
        for (std::size_t axis = 0; axis < whole.size(); ++axis) {
            layout.offset += empty ? 0 : ranges[axis].start * strides[axis];
            if (!ranges[axis].drop)
                layout.strides.push_back(ranges[axis].step * strides[axis]);
        }
        return layout;
    }
};

Value batchPart(const Call& call, const Batch& batch) {
    Part part = Part::of(call.attributes());
    part.whole.insert(part.whole.begin(), batch.size);
    part.ranges.insert(part.ranges.begin(), {0, batch.size});
    return emit(call.op(), {batch.operands[0]}, part.attributes());
}

NamedAttributes namedPart(const Attributes& attributes) {
    const Part part = Part::of(attributes);
    const auto each = [&](auto field) {
        std::vector<Index> values(part.ranges.size());
        std::ranges::transform(part.ranges, values.begin(), field);
        return values;
    };
    return {{"whole", part.whole},
            {"start", each(&Range::start)},
            {"count", each(&Range::count)},
            {"step", each(&Range::step)},
            {"drop", each(&Range::drop)}};
}

std::string describePart(const ComputeNode& node) {
    const Part part = Part::of(node.attributes);
    std::vector<std::string> words;
    for (std::size_t axis = 0; axis < part.whole.size(); ++axis) {
        const auto [start, count, step, drop] = part.ranges[axis];
        const Index stop = start + (count - 1) * step + (step < 0 ? -1 : 1);
        if (drop || (step == 1 && count == part.whole[axis]))
            words.push_back(drop ? std::to_string(start) : ":");
        else
            words.push_back(fmt::format("{}:{}{}", start, stop < 0 ? "" : std::to_string(stop),
                                        step == 1 ? "" : fmt::format(":{}", step)));
    }
    return fmt::format("[{}]", fmt::join(words, ", "));
}

Kernel embedKernel(const KernelRequest& request) {
    const Part part = Part::of(request.attributes);
    const Layout layout = part.within(denseStrides(part.whole));
    const Strided target(request.result.dtype, part.shape(), layout.strides);
    const Index bytes = request.result.bytes(), offset = layout.offset * target.elementBytes();
    return withDenseOperands(
        request, makeKernel([=](const Buffers& io) {
            parallelFor(bytes / target.elementBytes(), 1, [&](Index begin, Index end) {
                std::memset(io.out<std::byte>() + begin * target.elementBytes(), 0,
                            (end - begin) * target.elementBytes());
            });
            target.scatter(io.operands[0], io.out<std::byte>() + offset);
        }));
}

extern const Op slicing;

/// An op that places its operand among zeros.
constexpr Op embedding(std::string_view name) {
    return {
        .name = name,
        .shape =
            [](const Signature& s) { return TensorType{s[0].dtype, Part::of(s.attributes).whole}; },
        .kernel = embedKernel,
        .transpose = [](const Call& call, std::size_t,
                        Value ct) { return emit(slicing, {ct}, call.attributes()); },
        .batch = batchPart,
        .named = namedPart,
        .details = [](const ComputeNode& node) { return "at " + describePart(node); },
    };
}

constinit const Op padding = embedding("pad");
constinit const Op unslicing = embedding("unslice");

constinit const Op slicing{
    .name = "slice",
    .notation = {"$0$d", "$0$d"},
    .shape =
        [](const Signature& s) { return TensorType{s[0].dtype, Part::of(s.attributes).shape()}; },
    .view = [](const KernelRequest& request) -> std::optional<Layout> {
        return Part::of(request.attributes).within(request[0].strides);
    },
    .transpose = [](const Call& call, std::size_t,
                    Value ct) { return emit(unslicing, {ct}, call.attributes()); },
    .batch = batchPart,
    .cost = {.memoryBound = true},
    .named = namedPart,
    .details = describePart,
};

/// For concat and stack, whose attributes are the axis, counted from the end, and then the position
/// along it at which each operand starts, and at which the last ends.
Kernel joinKernel(const KernelRequest& request) {
    const Shape& shape = request.result.shape;
    const auto axis = shape.end() + request.attributes.ints[0];
    const Index outer = elementCount({shape.begin(), axis}),
                inner = elementCount({axis + 1, shape.end()});
    std::vector<Strided> parts(request.operands.size());
    std::ranges::transform(request.operands, parts.begin(), stridedOf);
    const Index row = *axis * inner;
    std::vector<Strided> places;
    places.reserve(parts.size());
    for (const Strided& part : parts)
        places.emplace_back(request.result.dtype, Shape{outer, part.size() / outer},
                            Strides{row, 1});
    return makeKernel([outer, row, parts = std::move(parts),
                       places = std::move(places)](const Buffers& io) {
        auto* next = io.out<std::byte>();
        for (std::size_t i = 0; i < parts.size(); ++i) {
            const Index length = parts[i].size() / outer, bytes = parts[i].elementBytes();
            if (parts[i].dense())
                places[i].scatter(io.operands[i], next);
            for (Index block = 0; !parts[i].dense() && block < outer; ++block)
                parts[i].gather(io.operands[i], block * length, length, next + block * row * bytes);
            next += length * bytes;
        }
    });
}

template <bool newAxis>
constexpr Op joining(std::string_view name) {
    return {
        .name = name,
        .shape =
            [](const Signature& s) {
                TensorType type = s[0];
                const auto& ints = s.attributes.ints;
                if (newAxis)
                    type.shape.insert(type.shape.end() + (ints[0] + 1), ints.back());
                type.shape.end()[ints[0]] = ints.back();
                return type;
            },
        .kernel = joinKernel,
        .transpose =
            [](const Call& call, std::size_t i, Value ct) {
                const auto& ints = call.attributes().ints;
                return sliceAxis(ct, ints[0], {ints[i + 1], ints[i + 2] - ints[i + 1], 1, newAxis});
            },
        .linearity = Op::Linearity::Jointly,
        .batch = batchStacked,
        .named = [](const Attributes& a) { return NamedAttributes{{"axis", a.ints[0]}}; },
        .details =
            [](const ComputeNode& node) {
                return fmt::format("axis {}", node.type.rank() + node.attributes.ints[0]);
            },
    };
}

constinit const Op concatenating = joining<false>("concat");
constinit const Op stacking = joining<true>("stack");

Value join(const Op& op, std::span<const Value> parts, Index axis) {
    if (parts.empty())
        throw Error(fmt::format("{}: the list is empty; expected at least one tensor", op.name));
    const bool newAxis = &op == &stacking;
    const Index rank = parts[0].rank() + (newAxis ? 1 : 0);
    axis = normalizeAxis(op.name, axis, rank);
    Attributes attributes{{axis - rank, 0}};
    DType dtype = DType::Bool;
    for (const Value part : parts) {
        Shape expected = parts[0].shape();
        if (!newAxis && part.rank() == rank)
            expected[axis] = part.shape()[axis];
        if (part.shape() != expected)
            throw Error(fmt::format("{}: cannot join {} and {}; the shapes must match{}", op.name,
                                    toString(parts[0].shape()), toString(part.shape()),
                                    newAxis ? "" : fmt::format(" except along axis {}", axis)));
        attributes.ints.push_back(attributes.ints.back() + (newAxis ? 1 : expected[axis]));
        // DType lists the widest first.
        dtype = std::min(dtype, part.dtype());
    }
    std::vector<Value> operands(parts.size());
    std::ranges::transform(parts, operands.begin(), [&](Value part) { return cast(part, dtype); });
    return parts[0].builder().emit(op, operands, std::move(attributes));
}

} // namespace

Range Range::fromSlice(std::optional<Index> start, std::optional<Index> stop, Index step,
                       Index size) {
    if (step == 0)
        throw Error("a slice's step cannot be 0");
    step = std::clamp(step, -size - 1, size + 1);
    const Index low = step > 0 ? 0 : -1, high = size + low;
    const auto bound = [&](std::optional<Index> given, Index otherwise) {
        return given ? std::clamp(*given < 0 ? *given + size : *given, low, high) : otherwise;
    };
    const Index first = bound(start, step > 0 ? low : high),
                end = bound(stop, step > 0 ? high : low);
    const Index count = std::max<Index>(0, (end - first + step - (step > 0 ? 1 : -1)) / step);
    return {count > 0 ? first : 0, count, count > 1 ? step : 1};
}

Range Range::fromIndex(Index index, Index size) {
    if (index < -size || index >= size)
        throw Error(fmt::format("index {} is out of range for an axis of size {}", index, size));
    return {index < 0 ? index + size : index, 1, 1, true};
}

Value slice(Value x, std::vector<Range> ranges) {
    if (std::ssize(ranges) > x.rank())
        throw Error(fmt::format("{} {} too many for {}", ranges.size(),
                                ranges.size() == 1 ? "index is" : "indices are",
                                x.rank() == 0 ? "a scalar" : toString(x.shape())));
    bool whole = true;
    for (Index axis = 0; axis < x.rank(); ++axis) {
        const Index size = x.shape()[axis];
        if (axis == std::ssize(ranges))
            ranges.push_back({0, size});
        const auto [start, count, step, drop] = ranges[axis];
        const auto inside = [=](Index at) { return at >= 0 && at < size; };
        if (count < 0 || (count > 0 && !(inside(start) && inside(start + (count - 1) * step))))
            throw Error(
                fmt::format("a slice of {} elements from {} does not fit an axis of size {}", count,
                            start, size));
        whole = whole && !drop && count == size && (step == 1 || count < 2);
    }
    return whole ? x : emit(slicing, {x}, Part{x.shape(), std::move(ranges)}.attributes());
}

Value sliceAxis(Value x, Index axis, Range range) {
    std::vector<Range> ranges(normalizeAxis("slice", axis, x.rank()));
    for (std::size_t before = 0; before < ranges.size(); ++before)
        ranges[before].count = x.shape()[before];
    ranges.push_back(range);
    return slice(x, std::move(ranges));
}

std::vector<Value> split(Value x, Index parts, Index axis) {
    const Index size = x.shape()[normalizeAxis("split", axis, x.rank())];
    if (parts < 1 || size % parts != 0)
        throw Error(
            fmt::format("split: cannot cut an axis of size {} into {} equal parts", size, parts));
    std::vector<Value> pieces;
    pieces.reserve(arrayLength<Value>(parts));
    for (Index i = 0; i < parts; ++i)
        pieces.push_back(sliceAxis(x, axis, {i * (size / parts), size / parts}));
    return pieces;
}

Value pad(Value x, const std::vector<std::pair<Index, Index>>& widths) {
    if (std::ssize(widths) != x.rank())
        throw Error(fmt::format("pad: found {} pairs of widths for {}; expected one for each axis",
                                widths.size(), toString(x.shape())));
    Part part;
    for (Index axis = 0; axis < x.rank(); ++axis) {
        const auto [before, after] = widths[axis];
        if (before < 0 || after < 0)
            throw Error("pad: a width is negative; to cut elements off, use a slice");
        checkShape({std::max(before, after)});
        part.whole.push_back(before + x.shape()[axis] + after);
        part.ranges.push_back({before, x.shape()[axis]});
    }
    return part.whole == x.shape() ? x : emit(padding, {x}, part.attributes());
}

Value concat(std::span<const Value> parts, Index axis) {
    return join(concatenating, parts, axis);
}

Value stack(std::span<const Value> parts, Index axis) {
    return join(stacking, parts, axis);
}

Family joiningOps() {
    return {&slicing, &unslicing, &padding, &concatenating, &stacking};
}

} // namespace tapewalk::ops
