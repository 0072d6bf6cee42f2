#pragma once

#include "engine/ops/networks.h"

#include <algorithm>
#include <array>

namespace tapewalk::ops {

/// How a window slides over the last axes of a tensor: the attributes of convolutions and pooling.
/// There are always three axes here; those that a tensor lacks come first, and have size 1.
class Sliding {
public:
    /// Fills in the window's defaults, and throws if it does not fit `input`.
    Sliding(std::string_view function, const Shape& input, const Window& window, Index groups = 1);
    explicit Sliding(const Attributes& attributes);
    Attributes attributes() const;

    Index rank() const { return m_rank; }
    Index groups() const { return m_groups; }
    Shape inputShape() const { return shapeOf(&Axis::input); }
    Shape outputShape() const { return shapeOf(&Axis::output); }
    Shape windowShape() const { return shapeOf(&Axis::size); }
    /// `shape`, with its sliding axes replaced by `last`.
    Shape ending(const Shape& shape, const Shape& last) const;
    /// Padding after the last window has no effect, and is left out.
    NamedAttributes named() const;
    std::string describe() const;

    Index inputs() const { return m_axes[0].input * m_axes[1].input * m_axes[2].input; }
    Index outputs() const { return rows() * rowLength(); }
    Index taps() const { return m_axes[0].size * m_axes[1].size * m_axes[2].size; }
    /// The outputs form rows along the last axis.
    Index rows() const { return m_axes[0].output * m_axes[1].output; }
    Index rowLength() const { return m_axes[2].output; }
    /// How far apart the inputs of neighbouring outputs lie.
    Index step() const { return m_axes[2].stride; }
    bool padded() const;
    /// Whether each tap sees one plane as a whole, merely shifted, as in a "same" convolution.
    bool shifts() const;

    /// With strides of 1, the sliding from the outputs back to the inputs, whose taps are these in
    /// reverse.
    std::optional<Sliding> reversed() const;

    /// Taps that lie above one another see the same pixels a few rows apart. This sliding has only
    /// the top tap of each such set, and the further rows that the others need.
    Sliding withoutRepeatedTaps() const;
    struct Repeat {
        Index tap, rowsDown;
    };
    /// Where withoutRepeatedTaps() has what `tap` sees.
    Repeat repeatOf(Index tap) const;

    /// For one tap of the window, calls visit(output, input, count) for the stretch of each row in
    /// [firstRow, endRow) where the tap is not on padding. Offsets count from the plane's start.
    template <typename Visit>
    void forEachStretch(Index tap, Index firstRow, Index endRow, const Visit& visit) const {
        const auto& [depth, height, width] = m_axes;
        const Reach x = width.reach(tap % width.size);
        const Reach y = height.reach(tap / width.size % height.size);
        const Reach z = depth.reach(tap / width.size / height.size);
        if (x.begin >= x.end)
            return;
        for (Index layer = z.begin; layer < z.end; ++layer) {
            const Index top = layer * height.output;
            const Index plane = (layer * depth.stride + z.shift) * height.input + y.shift;
            for (Index row = std::max(y.begin, firstRow - top); row < std::min(y.end, endRow - top);
                 ++row)
                visit((top + row) * width.output + x.begin,
                      (plane + row * height.stride) * width.input + x.begin * width.stride +
                          x.shift,
                      x.end - x.begin);
        }
    }

private:
    /// Output o in [begin, end) reads input o × stride + shift.
    struct Reach {
        Index begin, end, shift;
    };
    struct Axis {
        Index input = 1, output = 1, size = 1, stride = 1, dilation = 1, before = 0;

        Reach reach(Index tap) const {
            const Index shift = tap * dilation - before;
            const auto firstAtOrPast = [&](Index at) {
                return at <= shift   ? 0
                       : stride == 1 ? at - shift
                                     : (at - shift + stride - 1) / stride;
            };
            return {firstAtOrPast(0), std::min(output, firstAtOrPast(input)), shift};
        }
    };

    /// How many taps down the window the pixels repeat, and how many rows later.
    Repeat verticalPeriod() const;
    Shape shapeOf(Index Axis::* field) const;

    Index m_rank = 0;
    Index m_groups = 1;
    std::array<Axis, 3> m_axes;
};

/// Calls `body` with the step as a compile-time constant, where it is a usual one, so that its
/// loops vectorise.
template <typename Body>
void withStep(Index step, const Body& body) {
    if (step == 1)
        body(std::integral_constant<Index, 1>());
    else if (step == 2)
        body(std::integral_constant<Index, 2>());
    else
        body(step);
}

inline NamedAttributes namedSliding(const Attributes& attributes) {
    return Sliding(attributes).named();
}

inline std::string describeSliding(const ComputeNode& node) {
    return Sliding(node.attributes).describe();
}

} // namespace tapewalk::ops
