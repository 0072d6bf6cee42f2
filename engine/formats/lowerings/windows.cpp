#include "engine/formats/lowerings/windows.h"

#include "engine/formats/lowerings/arguments.h"
#include "engine/ops/ops.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace tapewalk::lowerings {

Shape spatialShape(Value x) {
    Shape sizes(x.shape().begin() + 2, x.shape().end());
    for (const Index size : sizes)
        checkedSize("the size of an axis", size);
    return sizes;
}

Index reachOf(const ops::Window& window, std::size_t axis) {
    return (window.size[axis] - 1) * window.dilation[axis] + 1;
}

Shape overhangOf(Value x, const ops::Window& window) {
    const Shape sizes = spatialShape(x);
    Shape overhang(sizes.size());
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        const Index end = window.padBefore[axis] + sizes[axis];
        const Index slack = end + window.padAfter[axis] - reachOf(window, axis);
        const Index stride = window.stride[axis];
        const Index lastStart = (slack + stride - 1) / stride * stride;
        if (lastStart < end)
            overhang[axis] = lastStart - slack;
    }
    return overhang;
}

ops::Window withOverhang(ops::Window window, const Shape& overhang) {
    std::ranges::transform(window.padAfter, overhang, window.padAfter.begin(), std::plus());
    return window;
}

Value averagePool(Value x, ops::Window window, const Shape& overhang, bool countsPadding) {
    const Value pooled = ops::avgPool(x, withOverhang(window, overhang));

    // That divided by the whole window. Pooling ones gives the share of it that counts.
    Shape counted = x.shape();
    counted[0] = counted[1] = 1;
    for (std::size_t axis = 0; axis < overhang.size() && countsPadding; ++axis)
        counted[axis + 2] +=
            std::exchange(window.padBefore[axis], 0) + std::exchange(window.padAfter[axis], 0);
    window = withOverhang(window, overhang);
    const Shape none(overhang.size());
    if (window.padBefore == none && window.padAfter == none)
        return pooled;
    return pooled / ops::avgPool(ops::full(x.builder(), {x.dtype(), counted}, 1), window);
}

Value transposedConvolution(Value x, Value weights, Value bias, ops::Window window, Index groups,
                            const Shape& sizes) {
    // What the kernels reach is the transpose of a convolution. Anything past that is zeros.
    const Shape given = spatialShape(x);
    Shape reached{x.shape()[0], checkedSize("a channel count", weights.shape()[1]) * groups};
    std::vector<std::pair<Index, Index>> zeros(2);
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        const Index full = (given[axis] - 1) * window.stride[axis] + reachOf(window, axis);
        const Index cut = full - window.padBefore[axis] - sizes[axis];
        window.padAfter[axis] = std::max<Index>(cut, 0);
        reached.push_back(sizes[axis] + std::min<Index>(cut, 0));
        zeros.emplace_back(0, sizes[axis] - reached.back());
    }
    checkShape(reached);
    const Value y = ops::pad(ops::convTranspose(x, weights, reached, window, groups), zeros);
    return bias ? y + perChannel(bias, y.rank()) : y;
}

} // namespace tapewalk::lowerings
