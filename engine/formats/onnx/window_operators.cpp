// Convolutions and pooling, over inputs of the form [N, C, …].

#include "engine/formats/lowerings/windows.h"
#include "engine/formats/onnx/operators.h"
#include "engine/ops/ops.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tapewalk::onnx {

namespace {

/// An attribute with `count` entries, each at least `least`, which is also their default.
Shape perAxis(const OperatorCall& call, std::string_view name, std::size_t count, Index least) {
    Shape values = call.attribute(name, Shape(count, least));
    if (values.size() != count)
        throw Error(fmt::format("its {} has {} entries, not {}", name, values.size(), count));
    for (const Index value : values)
        checkedSize(name, value, least);
    return values;
}

std::string autoPadOf(const OperatorCall& call) {
    auto mode = call.attribute<std::string>("auto_pad", "NOTSET");
    if (mode != "NOTSET" && mode != "VALID" && mode != "SAME_UPPER" && mode != "SAME_LOWER")
        throw Unsupported{"auto_pad " + mode};
    return mode;
}

/// The window as its attributes state it, without auto_pad. `weights` gives its size, if any.
ops::Window statedWindow(const OperatorCall& call, Value x, Value weights) {
    const auto count = static_cast<std::size_t>(x.rank() - 2);
    if (count > 3)
        throw Unsupported{"more than three spatial axes"};
    if (weights ? weights.rank() != x.rank() : !call.hasAttribute("kernel_shape"))
        throw Error(fmt::format("its kernel does not fit {}", toString(x.shape())));
    const Shape pads = perAxis(call, "pads", 2 * count, 0);
    const auto middle = pads.begin() + std::ssize(pads) / 2;
    return {.size = weights ? spatialShape(weights) : perAxis(call, "kernel_shape", count, 1),
            .stride = perAxis(call, "strides", count, 1),
            .dilation = perAxis(call, "dilations", count, 1),
            .padBefore = {pads.begin(), middle},
            .padAfter = {middle, pads.end()}};
}

/// Splits `total` over both ends of an axis. An odd one goes after it only for SAME_UPPER.
void spreadPadding(ops::Window& window, std::size_t axis, Index total, const std::string& mode) {
    total = std::max<Index>(total, 0);
    window.padBefore[axis] = mode == "SAME_UPPER" ? total / 2 : total - total / 2;
    window.padAfter[axis] = total - window.padBefore[axis];
}

ops::Window paddedWindow(const OperatorCall& call, Value x, Value weights = {}) {
    ops::Window window = statedWindow(call, x, weights);
    const std::string mode = autoPadOf(call);
    const Shape sizes = spatialShape(x);
    for (std::size_t axis = 0; axis < sizes.size() && mode.starts_with("SAME"); ++axis) {
        const Index stride = window.stride[axis];
        const Index lastStart = ((sizes[axis] + stride - 1) / stride - 1) * stride;
        spreadPadding(window, axis, lastStart + reachOf(window, axis) - sizes[axis], mode);
    }
    return window;
}

Index groupsOf(const OperatorCall& call) {
    return checkedSize("group", call.attribute<Index>("group", 1), 1);
}

Results lowerConv(const OperatorCall& call) {
    const Value x = call.withAxes(0, 3);
    const Value weights = call[1];
    return {
        ops::conv(x, weights, call.optional(2), paddedWindow(call, x, weights), groupsOf(call))};
}

Results lowerConvTranspose(const OperatorCall& call) {
    const Value x = call.withAxes(0, 3);
    const Value weights = call[1];
    ops::Window window = statedWindow(call, x, weights);
    const std::string mode = autoPadOf(call);
    const Shape sizes = spatialShape(x);
    const Shape extra = perAxis(call, "output_padding", sizes.size(), 0);
    const Shape wanted = perAxis(call, "output_shape", sizes.size(), 0);
    const bool stated = call.hasAttribute("output_shape");

    Shape made(sizes.size());
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        const Index full = (sizes[axis] - 1) * window.stride[axis] + reachOf(window, axis);
        made[axis] = full + extra[axis] - window.padBefore[axis] - window.padAfter[axis];
        if (stated || mode.starts_with("SAME")) {
            made[axis] = stated ? wanted[axis] : sizes[axis] * window.stride[axis];
            spreadPadding(window, axis, full + extra[axis] - made[axis], mode);
        }
    }
    return {transposedConvolution(x, weights, call.optional(2), window, groupsOf(call), made)};
}

Shape statedOverhang(const OperatorCall& call, Value x, const ops::Window& window) {
    const bool ceiling = call.flag("ceil_mode") && autoPadOf(call) == "NOTSET";
    return ceiling ? overhangOf(x, window) : Shape(window.size.size());
}

Results lowerMaxPool(const OperatorCall& call) {
    if (call.wants(1))
        throw Unsupported{"its Indices output"};
    const Value x = call.withAxes(0, 3);
    const ops::Window window = paddedWindow(call, x);
    return {ops::maxPool(x, withOverhang(window, statedOverhang(call, x, window)))};
}

Results lowerAveragePool(const OperatorCall& call) {
    const Value x = call.withAxes(0, 3);
    const ops::Window window = paddedWindow(call, x);
    const Shape overhang = statedOverhang(call, x, window);
    return {averagePool(x, window, overhang, call.flag("count_include_pad"))};
}

} // namespace

std::span<const Operator> windowOperators() {
    static constexpr Operator table[] = {
        {"AveragePool", lowerAveragePool,
         "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides"},
        {"Conv", lowerConv, "auto_pad dilations group kernel_shape pads strides"},
        {"ConvTranspose", lowerConvTranspose,
         "auto_pad dilations group kernel_shape output_padding output_shape pads strides"},
        {"MaxPool", lowerMaxPool,
         "auto_pad ceil_mode dilations kernel_shape pads storage_order strides"},
    };
    return table;
}

} // namespace tapewalk::onnx
