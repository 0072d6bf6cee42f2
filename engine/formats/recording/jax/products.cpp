// JAX's products, convolutions and pooling. They let the axes come in any order.

#include "engine/formats/lowerings/networks.h"
#include "engine/formats/recording/jax/primitives.h"
#include "engine/ops/ops.h"

#include <algorithm>

namespace tapewalk::recording::jax {

namespace {

/// The batch axes, and then each of two groups of axes merged into one.
Value asMatrices(Value x, const Axes& batch, const Axes& rows, const Axes& columns) {
    const auto count = [&](const Axes& axes) { return elementCount(permuted(x.shape(), axes)); };
    const Shape shape = joined(permuted(x.shape(), batch), {count(rows), count(columns)});
    return ops::reshape(ops::transpose(x, joined(joined(batch, rows), columns)), shape);
}

Results dotGeneral(const OpCall& call) {
    const Value a = call.promoted(0);
    const Value b = call.promoted(1);
    const std::span<const Argument> numbers = call.items("dimension_numbers");
    if (numbers.size() != 2)
        throw Error("its dimension numbers are not a pair");
    const std::vector<Axes> summed = axisLists(numbers[0], 2), batch = axisLists(numbers[1], 2);
    const Axes rows = otherAxes(joined(summed[0], batch[0]), a.rank());
    const Axes columns = otherAxes(joined(summed[1], batch[1]), b.rank());
    if (batch[0].empty() && summed[0] == Axes{a.rank() - 1} && summed[1] == Axes{0} &&
        b.rank() <= 2)
        return {matrixProduct(a, b)};
    const Value left = asMatrices(a, batch[0], rows, summed[0]);
    const Value right = asMatrices(b, batch[1], summed[1], columns);
    return {ops::reshape(matrixProduct(left, right), call.result().shape)};
}

/// Gives the window what is positive of the padding, and cuts off what is negative.
Value paddedBy(Value x, const PadWidths& widths, ops::Window& window) {
    PadWidths cuts(x.rank() - std::ssize(widths));
    for (const auto& [before, after] : widths) {
        cuts.emplace_back(std::min<Index>(before, 0), std::min<Index>(after, 0));
        window.padBefore.push_back(std::max<Index>(before, 0));
        window.padAfter.push_back(std::max<Index>(after, 0));
    }
    return padWith(x, cuts, 0.0);
}

Results generalConvolution(const OpCall& call) {
    const std::vector<Axes> layouts = axisLists(call.argument("dimension_numbers"), 3);
    Value x = ops::transpose(call.withAxes(0, 3), layouts[0]);
    const Value weights = ops::transpose(call.promoted(1), layouts[1]);
    const Index count = x.rank() - 2;
    Shape gaps(2);
    for (const Index dilation : sizesOf(call, "lhs_dilation", count, 1))
        gaps.push_back(dilation - 1);
    ops::Window window{.stride = sizesOf(call, "window_strides", count, 1),
                       .dilation = sizesOf(call, "rhs_dilation", count, 1)};
    x = withGaps(ops::cast(x, weights.dtype()), gaps);
    x = paddedBy(x, widthsOf(call, "padding", count), window);
    const Index groups = checkedSize("groups", call.integer("feature_group_count"), 1);
    return {
        ops::transpose(ops::conv(x, weights, {}, window, groups), inverseOf(layouts[2], x.rank()))};
}

/// The axes that the window slides along are moved to the end.
template <Value (*pool)(Value, const ops::Window&)>
Results reduceWindow(const OpCall& call) {
    const Value x = call.withAxes(0, 1);
    const Shape size = sizesOf(call, "window_dimensions", x.rank(), 1);
    const Shape stride = sizesOf(call, "window_strides", x.rank(), 1);
    const PadWidths widths = widthsOf(call, "padding", x.rank());
    Axes sliding;
    PadWidths slidingWidths;
    for (Index axis = 0; axis < x.rank(); ++axis) {
        if (size[axis] > 1 || stride[axis] > 1 || widths[axis] != PadWidths::value_type()) {
            sliding.push_back(axis);
            slidingWidths.push_back(widths[axis]);
        }
    }
    if (sliding.empty())
        return {x};
    const Axes order = joined(otherAxes(sliding, x.rank()), sliding);
    ops::Window window{permuted(size, sliding), permuted(stride, sliding),
                       permuted(sizesOf(call, "window_dilation", x.rank(), 1), sliding)};
    const Value planes = paddedBy(ops::transpose(x, order), slidingWidths, window);
    return {ops::transpose(pool(planes, window), inverseOf(order, x.rank()))};
}

Value minPool(Value x, const ops::Window& window) {
    return -ops::maxPool(-x, window);
}

Value sumPool(Value x, const ops::Window& window) {
    const Value mean = ops::avgPool(x, window);
    return mean * static_cast<double>(elementCount(window.size));
}

} // namespace

std::span<const OpRow> productOps() {
    static constexpr OpRow table[] = {
        {"conv_general_dilated", generalConvolution},
        {"dot_general", dotGeneral},
        {"reduce_window_max", reduceWindow<ops::maxPool>},
        {"reduce_window_min", reduceWindow<minPool>},
        {"reduce_window_sum", reduceWindow<sumPool>},
    };
    return table;
}

} // namespace tapewalk::recording::jax
