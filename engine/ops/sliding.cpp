#include "engine/ops/sliding.h"

#include <fmt/ranges.h>

#include <numeric>

namespace tapewalk::ops {

Sliding::Sliding(std::string_view function, const Shape& input, const Window& window, Index groups)
    : m_rank(std::ssize(window.size)), m_groups(groups) {
    if (m_rank < 1 || m_rank > 3 || m_rank > std::ssize(input))
        throw Error(fmt::format("{}: a window of {} axes cannot slide over {}", function, m_rank,
                                toString(input)));
    for (Index i = 0; i < m_rank; ++i) {
        const auto entry = [&](const Shape& list, std::string_view name, Index least) {
            if (list.empty())
                return least;
            if (std::ssize(list) != m_rank || list[i] < least || list[i] > 1'000'000'000)
                throw Error(fmt::format(
                    "{}: the {} is [{}]; expected {} of at least {}", function, name,
                    fmt::join(list, ", "),
                    m_rank == 1 ? "a number" : fmt::format("{} numbers", m_rank), least));
            return list[i];
        };
        Axis& axis = m_axes.end()[i - m_rank];
        axis = {.input = input.end()[i - m_rank],
                .size = entry(window.size, "window's size", 1),
                .stride = entry(window.stride, "stride", 1),
                .dilation = entry(window.dilation, "dilation", 1),
                .before = entry(window.padBefore, "padding", 0)};
        const Index room = axis.before + axis.input + entry(window.padAfter, "padding", 0);
        const Index span = (axis.size - 1) * axis.dilation + 1;
        if (span > room)
            throw Error(fmt::format("{}: the window spans {} elements, and {} has only {} there",
                                    function, span, toString(input), room));
        axis.output = (room - span) / axis.stride + 1;
    }
    checkShape(window.size);
}

Sliding::Sliding(const Attributes& attributes)
    : m_rank(attributes.ints[0]), m_groups(attributes.ints[1]) {
    const Index* n = attributes.ints.data() + 2;
    for (Axis& axis : m_axes) {
        axis = {n[0], n[1], n[2], n[3], n[4], n[5]};
        n += 6;
    }
}

Attributes Sliding::attributes() const {
    Attributes packed{{m_rank, m_groups}};
    for (const Axis& a : m_axes)
        packed.ints.insert(packed.ints.end(),
                           {a.input, a.output, a.size, a.stride, a.dilation, a.before});
    return packed;
}

Shape Sliding::shapeOf(Index Axis::* field) const {
    Shape shape;
    for (const Axis& axis : std::span(m_axes).last(m_rank))
        shape.push_back(axis.*field);
    return shape;
}

Shape Sliding::ending(const Shape& shape, const Shape& last) const {
    return joined({shape.begin(), shape.end() - m_rank}, last);
}

bool Sliding::padded() const {
    return std::ranges::any_of(m_axes, [](const Axis& axis) {
        return axis.before > 0 || axis.reach(axis.size - 1).end < axis.output;
    });
}

bool Sliding::shifts() const {
    const auto& [depth, height, width] = m_axes;
    return depth.output == 1 && height.stride == 1 && width.stride == 1 &&
           width.input == width.output;
}

std::optional<Sliding> Sliding::reversed() const {
    Sliding back = *this;
    for (Axis& axis : back.m_axes) {
        if (axis.stride != 1 || axis.input == 0)
            return std::nullopt;
        std::swap(axis.input, axis.output);
        axis.before = (axis.size - 1) * axis.dilation - axis.before;
    }
    return back;
}

Sliding::Repeat Sliding::verticalPeriod() const {
    const auto& [depth, height, width] = m_axes;
    const Index common = std::gcd(height.stride, height.dilation);
    // Below the last row of one layer comes the next layer.
    return {depth.output == 1 ? std::min(height.size, height.stride / common) : height.size,
            height.dilation / common};
}

Sliding Sliding::withoutRepeatedTaps() const {
    const Repeat period = verticalPeriod();
    Sliding distinct = *this;
    Axis& height = distinct.m_axes[1];
    height.output += (height.size - 1) / period.tap * period.rowsDown;
    height.size = period.tap;
    return distinct;
}

Sliding::Repeat Sliding::repeatOf(Index tap) const {
    const Repeat period = verticalPeriod();
    const Index width = m_axes[2].size, height = m_axes[1].size;
    const Index layer = tap / width / height, row = tap / width % height;
    return {(layer * period.tap + row % period.tap) * width + tap % width,
            row / period.tap * period.rowsDown};
}

NamedAttributes Sliding::named() const {
    Shape after;
    after.reserve(m_rank);
    for (const Axis& a : std::span(m_axes).last(m_rank)) {
        const Index reached = (a.output - 1) * a.stride + (a.size - 1) * a.dilation + 1;
        after.push_back(std::max<Index>(reached - a.before - a.input, 0));
    }
    return {{"size", windowShape()},
            {"stride", shapeOf(&Axis::stride)},
            {"dilation", shapeOf(&Axis::dilation)},
            {"pad_before", shapeOf(&Axis::before)},
            {"pad_after", after},
            {"groups", m_groups}};
}

std::string Sliding::describe() const {
    std::string text = fmt::format("window {}", fmt::join(windowShape(), "×"));
    const auto mention = [&](std::string_view name, const Shape& values, Index usual) {
        if (std::ranges::count(values, usual) != m_rank)
            text += fmt::format(", {} {}", name, fmt::join(values, "×"));
    };
    mention("stride", shapeOf(&Axis::stride), 1);
    mention("dilation", shapeOf(&Axis::dilation), 1);
    mention("padding", shapeOf(&Axis::before), 0);
    return m_groups == 1 ? text : fmt::format("{}, {} groups", text, m_groups);
}

} // namespace tapewalk::ops
