// JAX's primitives that read or write windows of a tensor, at positions that other tensors hold.
// Reading is a `take` from the tensor's indexed axes, merged into one. Writing is its transpose.

#include "engine/formats/lowerings/scattering.h"
#include "engine/formats/recording/jax/primitives.h"
#include "engine/ops/ops.h"

#include <algorithm>

namespace tapewalk::recording::jax {

namespace {

/// Windows of one size, in tensors of one shape. What is read has the axes of the `batch` of
/// windows, and then those of a window.
class Windows {
public:
    /// Each axis has no start, which means 0, or starts that broadcast to `batch`. A window that
    /// would stick out is moved in, except along the `trusted` axes.
    Windows(Shape whole, Shape size, Shape batch, Results starts, const Axes& trusted = {})
        : m_whole(std::move(whole)), m_size(std::move(size)), m_batch(std::move(batch)),
          m_starts(std::move(starts)) {
        for (Index axis = 0; axis < std::ssize(m_whole); ++axis) {
            if (m_size[axis] > m_whole[axis])
                throw Error("a window is larger than its tensor");
            if (m_starts[axis])
                addAxis(axis, std::ranges::count(trusted, axis) > 0);
        }
    }

    Shape shape() const { return joined(m_batch, m_size); }

    /// Whether each window lay inside before it was moved, in a shape that broadcasts to shape().
    Value inside(GraphBuilder& builder) const {
        Value all;
        for (const auto& [start, moved] : m_moves)
            all = all ? ops::logicalAnd(all, ops::equal(start, moved)) : ops::equal(start, moved);
        if (!all)
            return ops::full(builder, {DType::Bool, {}}, 1);
        return ops::reshape(all, joined(all.shape(), Shape(m_size.size(), 1)));
    }

    /// The elements are in the order of shape(), but axes of one element may be missing.
    Value read(Value x) const {
        const Axes others = otherAxes(m_indexed, x.rank());
        for (const Index axis : others)
            x = ops::sliceAxis(x, axis, {0, m_size[axis]});
        if (m_indexed.empty())
            return ops::broadcastTo(x, shape());
        const Axes order = joined(m_indexed, others);
        const Shape merged =
            joined({elementCount(permuted(m_whole, m_indexed))}, permuted(m_size, others));
        const Value table = ops::reshape(ops::transpose(x, order), merged);
        const Value taken = ops::take(table, m_positions);
        if (std::ranges::is_sorted(order))
            return taken;
        Axes back = allAxes(std::ssize(m_batch));
        for (const Index axis : inverseOf(order, x.rank()))
            back.push_back(std::ssize(m_batch) + axis);
        return ops::transpose(ops::reshape(taken, joined(m_batch, permuted(m_size, order))), back);
    }

private:
    void addAxis(Index axis, bool trusted) {
        Value at = m_starts[axis];
        if (!trusted) {
            const auto last = static_cast<double>(m_whole[axis] - m_size[axis]);
            m_moves.emplace_back(at, ops::cast(ops::clip(at, 0.0, last), DType::I64));
            at = m_moves.back().second;
        }
        at = ops::broadcastTo(at, m_batch);
        // Each wide axis of the window adds an axis to the positions.
        const Index wide = m_size[axis] == 1 ? 0 : 1;
        m_wideAxes += wide;
        at = ops::reshape(at, joined(m_batch, Shape(m_wideAxes, 1)));
        if (wide > 0)
            at = at + countAlong(at.builder(), m_size[axis], 0, 1);
        if (m_positions) {
            const Value outer = wide > 0 ? ops::expandDims(m_positions, -1) : m_positions;
            at = outer * static_cast<double>(m_whole[axis]) + at;
        }
        m_positions = at;
        m_indexed.push_back(axis);
    }

    Shape m_whole;
    Shape m_size;
    Shape m_batch;
    Results m_starts;
    Axes m_indexed;
    Index m_wideAxes = 0;
    Value m_positions;
    std::vector<std::pair<Value, Value>> m_moves;
};

/// The dimension numbers of a gather or a scatter.
struct IndexLayout {
    explicit IndexLayout(const OpCall& call) {
        const std::vector<Axes> lists = axisLists(call.argument("dimension_numbers"), 5);
        window = lists[0];
        dropped = joined(lists[1], lists[3]);
        indexed = lists[2];
        batched = lists[3];
        batchedInIndices = lists[4];
        if (batched.size() != batchedInIndices.size())
            throw Error("its batch axes do not come in pairs");
    }

    /// The transposition of what is gathered or scattered that puts the window's axes last.
    Axes windowLast(Index rank) const { return joined(otherAxes(window, rank), window); }

    Windows windowsIn(Value x, Value indices, const Shape& size) const {
        otherAxes(joined(indexed, batched), x.rank());
        if (indices.shape().back() != std::ssize(indexed))
            throw indicesMisfit(indices.shape(), x);
        const Shape batch(indices.shape().begin(), indices.shape().end() - 1);
        const Index rank = std::ssize(batch), count = std::ssize(indexed);
        Results starts(x.rank());
        for (Index i = 0; i < count; ++i)
            starts[indexed[i]] = ops::sliceAxis(indices, rank, ops::Range::fromIndex(i, count));
        for (std::size_t i = 0; i < batched.size(); ++i) {
            const Index axis = normalizeAxis("a batch", batchedInIndices[i], rank);
            starts[batched[i]] = countAlong(x.builder(), batch[axis], axis, rank);
        }
        return {x.shape(), size, batch, starts, batched};
    }

    /// Of what is gathered or scattered.
    Axes window;
    /// Of the operand.
    Axes dropped, indexed, batched;
    Axes batchedInIndices;
};

/// `outside` is the recorder's: whether a window stuck out, which then passes no gradient back.
Results gatherWindows(const OpCall& call) {
    const Value x = call[0];
    const IndexLayout layout(call);
    const Windows windows =
        layout.windowsIn(x, call.withAxes(1, 1), sizesOf(call, "slice_sizes", x.rank(), 0));
    Value parts = windows.read(x);
    const bool fills = call.text("mode") == "FILL_OR_DROP";
    if (fills || (call.flag("outside") && call.text("mode") != "CLIP")) {
        parts = ops::reshape(parts, windows.shape());
        const Value inside = windows.inside(call.builder());
        parts = ops::where(inside, parts,
                           fills ? call.promoted("fill_value") : ops::stopGradient(parts));
    }
    const TensorType type = call.result();
    const Axes order = layout.windowLast(type.rank());
    return {ops::transpose(ops::reshape(parts, permuted(type.shape, order)),
                           inverseOf(order, type.rank()))};
}

struct Scattered {
    Value whole;
    Selection select;
    /// In the shape of what is selected.
    Value updates;
};

Scattered scatteredBy(const OpCall& call) {
    const Value x = call.promoted(0);
    const Value indices = call.withAxes(1, 1);
    const Value updates = call.promoted(2);
    const IndexLayout layout(call);
    const Axes order = layout.windowLast(updates.rank());
    const Axes kept = otherAxes(layout.dropped, x.rank());
    if (kept.size() != layout.window.size())
        throw Error("its updates do not fit its operand");
    Shape size(x.rank(), 1);
    for (std::size_t i = 0; i < kept.size(); ++i)
        size[kept[i]] = updates.shape()[layout.window[i]];
    const Windows windows = layout.windowsIn(x, indices, size);
    const Value inside = call.text("mode") == "CLIP" ? Value() : windows.inside(call.builder());
    const auto select = [windows, inside](Value source) {
        const Value parts = ops::reshape(windows.read(source), windows.shape());
        return inside ? ops::where(inside, parts, 0.0) : parts;
    };
    return {x, select, ops::reshape(ops::transpose(updates, order), windows.shape())};
}

template <bool subtracts>
Results scatterSums(const OpCall& call) {
    const auto [whole, select, updates] = scatteredBy(call);
    return {addAt(whole, select, subtracts ? -updates : updates)};
}

// The recorder makes these two opaque if their updates meet.

Results scatterOver(const OpCall& call) {
    const auto [whole, select, updates] = scatteredBy(call);
    return {putAt(whole, select, updates)};
}

template <const Op& op>
Results scatterCombined(const OpCall& call) {
    const auto [whole, select, updates] = scatteredBy(call);
    return {putAt(whole, select, op(select(whole), updates))};
}

/// One window, whose starts are the arguments from `first` on.
Windows oneWindow(const OpCall& call, Value x, const Shape& size, int first) {
    if (std::ssize(size) != x.rank())
        throw Error("its window does not fit its operand");
    Results starts(x.rank());
    for (int axis = 0; axis < x.rank(); ++axis)
        if (size[axis] != x.shape()[axis])
            starts[axis] = call[first + axis];
    return {x.shape(), size, {}, starts};
}

Results dynamicSlice(const OpCall& call) {
    const Value x = call[0];
    const Shape size = call.result().shape;
    return {ops::reshape(oneWindow(call, x, size, 1).read(x), size)};
}

Results dynamicUpdate(const OpCall& call) {
    const Value x = call.promoted(0);
    const Value part = call[1];
    const Windows window = oneWindow(call, x, part.shape(), 2);
    const auto select = [&](Value y) { return ops::reshape(window.read(y), part.shape()); };
    return {putAtDistinct(x, select, part)};
}

} // namespace

std::span<const OpRow> indexingOps() {
    static constexpr OpRow table[] = {
        {"dynamic_slice", dynamicSlice},
        {"dynamic_update_slice", dynamicUpdate},
        {"gather", gatherWindows},
        {"scatter", scatterOver},
        {"scatter_add", scatterSums<false>},
        {"scatter_max", scatterCombined<ops::maximum>},
        {"scatter_min", scatterCombined<ops::minimum>},
        {"scatter_mul", scatterCombined<ops::mul>},
        {"scatter_sub", scatterSums<true>},
    };
    return table;
}

} // namespace tapewalk::recording::jax
