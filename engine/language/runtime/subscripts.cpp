#include "engine/language/runtime/subscripts.h"

#include "engine/language/runtime/conversions.h"
#include "engine/language/syntax/messages.h"
#include "engine/ops/ops.h"

#include <algorithm>

namespace tapewalk::language {
namespace {

bool isSlice(const Object& object) {
    return object.collection() && object.collection()->kind == Collection::Kind::Slice;
}

ops::Range rangeOfSlice(Context& context, const Object& slice, Index size) {
    const auto bound = [&](std::size_t part) -> std::optional<Index> {
        const Object& item = slice.collection()->items[part];
        if (item.is<None>())
            return {};
        return toInteger(context, item, "a slice's bound");
    };
    if (bound(2) == 0)
        fail("a slice's step cannot be 0");
    return ops::Range::fromSlice(bound(0), bound(1), bound(2).value_or(1), size);
}

Index positionIn(Context& context, const Object& whole, const Object& index) {
    const Index position = toInteger(context, index, "an index"), length = lengthOf(whole);
    if (position < -length || position >= length)
        fail("the index {} is out of range for {}", position, describe(whole));
    return position < 0 ? position + length : position;
}

const std::string* keyOf(Context& context, const Object& index) {
    if (!index.text())
        fail("a dict's key must be a string, and is {}", describe(index));
    context.steps.spendOn(*index.text());
    return index.text();
}

/// Indexes a tensor: first the slices and plain integers, as one view, and then the index tensors.
class TensorSubscript {
public:
    TensorSubscript(Context& context, Value tensor) : m_context(context), m_tensor(tensor) {}

    Value operator()(std::span<const Object> parts) {
        const auto ellipses = std::ranges::count_if(parts, &Object::is<Ellipsis>);
        const auto taken =
            std::ssize(parts) - ellipses - std::ranges::count_if(parts, &Object::is<None>);
        if (ellipses > 1)
            fail("an index can hold only one '...'");
        if (taken > m_tensor.rank())
            fail("found indices for {} axes, but this is {}", taken, describe(m_tensor));
        for (const Object& part : parts)
            add(part, m_tensor.rank() - taken);
        while (std::ssize(m_ranges) < m_tensor.rank())
            keepAxis();
        m_context.recorder.builder();
        const Value view = ops::reshape(ops::slice(m_tensor, m_ranges), m_shape);
        return m_indices.empty() ? view : gathered(view);
    }

private:
    Index nextSize() const { return m_tensor.shape()[m_ranges.size()]; }

    void keepAxis(std::optional<ops::Range> range = {}) {
        m_ranges.push_back(range.value_or(ops::Range{0, nextSize()}));
        m_shape.push_back(m_ranges.back().count);
    }

    void add(const Object& part, Index spareAxes) {
        if (part.is<None>()) {
            m_shape.push_back(1);
        } else if (part.is<Ellipsis>()) {
            for (Index i = 0; i < spareAxes; ++i)
                keepAxis();
        } else if (isSlice(part)) {
            keepAxis(rangeOfSlice(m_context, part, nextSize()));
        } else if (part.isNumber() && !part.is<bool>()) {
            m_ranges.push_back(
                ops::Range::fromIndex(toInteger(m_context, part, "an index"), nextSize()));
            m_integerAxes.push_back(std::ssize(m_shape));
        } else {
            m_indices.push_back(indexTensor(part));
            m_indexAxes.push_back(std::ssize(m_shape));
            keepAxis();
        }
    }

    Value indexTensor(const Object& part) {
        const Value indices = toTensor(m_context, part, "an index");
        if (indices.dtype() == DType::Bool)
            fail("a mask cannot be an index, since the shape would depend on values; write "
                 "where(mask, x, 0)");
        if (isFloat(indices.dtype()) && indices.size() > 0)
            fail("an index must hold integers, and is {}", describe(indices));
        if (indices.node().isLeaf() && indices.node().attributes.payload &&
            !indices.node().isInput())
            for (const double index : m_context.recorder.today(indices).toDoubles())
                ops::Range::fromIndex(toInteger(m_context, index, "an index"), nextSize());
        return ops::cast(indices, DType::I64);
    }

    /// NumPy puts the indices' axes first unless the indices are neighbours. It counts plain
    /// integers among them, and PyTorch does not.
    bool goesFirst() const {
        const Index first = m_indexAxes.front(), last = m_indexAxes.back();
        if (last - first + 1 != std::ssize(m_indexAxes))
            return true;
        const auto apart = [&](Index axis) { return axis < first || axis > last + 1; };
        if (first == 0 || std::ranges::none_of(m_integerAxes, apart))
            return false;
        const bool torch = m_context.isUsing(Library::Torch);
        if (torch && (m_context.isUsing(Library::NumPy) || m_context.isUsing(Library::Jax)))
            fail("NumPy and PyTorch order the axes of this index differently; index in two steps");
        return !torch;
    }

    Value gathered(Value view) {
        const Index target = goesFirst() ? 0 : m_indexAxes.front();
        Axes order = allAxes(view.rank());
        std::erase_if(order, [&](Index axis) { return std::ranges::count(m_indexAxes, axis) > 0; });
        order.insert(order.begin() + target, m_indexAxes.begin(), m_indexAxes.end());
        view = ops::transpose(view, order);
        if (m_indices.size() == 1)
            return ops::take(view, m_indices[0], target);
        // Several indices become one, into the merged axes. Taking each from a table of its axis's
        // offsets checks its range and settles negative ones.
        Shape merged = view.shape();
        Value position;
        Index stride = 1;
        for (auto i = std::ssize(m_indices); i-- > 0;) {
            const Index size = merged[target + i];
            const Value offsets =
                ops::arange(view.builder(), 0, static_cast<double>(stride), size, DType::I64);
            const Value offset = ops::take(offsets, m_indices[i]);
            position = position ? position + offset : offset;
            stride *= size;
        }
        merged.erase(merged.begin() + target + 1, merged.begin() + target + std::ssize(m_indices));
        merged[target] = stride;
        return ops::take(ops::reshape(view, merged), position, target);
    }

    Context& m_context;
    Value m_tensor;
    std::vector<ops::Range> m_ranges;
    /// The view's shape, and where in it the index tensors and the plain integers stand.
    Shape m_shape;
    Axes m_indexAxes;
    Axes m_integerAxes;
    std::vector<Value> m_indices;
};

} // namespace

Object subscript(Context& context, const Object& whole, const Object& index) {
    if (whole.is<Value>()) {
        const Collection* several = index.sequence();
        const bool isTuple = several && several->kind == Collection::Kind::Tuple;
        return TensorSubscript(context, whole.as<Value>())(
            isTuple ? std::span<const Object>(several->items) : std::span(&index, 1));
    }
    if (const Collection* dict = whole.dict()) {
        if (const Object* item = dict->find(*keyOf(context, index)))
            return *item;
        std::vector<std::string_view> keys;
        for (const std::string* key : dict->keys->inOrder)
            keys.emplace_back(*key);
        fail("the dict has no key {}{}", quotedText(*index.text()),
             didYouMean(*index.text(), keys));
    }
    if (!whole.sequence() && !whole.is<const IntegerRange*>())
        fail("cannot index {}{}", describe(whole),
             whole.callable() ? "; to call it, write f(x)" : "");
    if (!isSlice(index))
        return itemOf(context, whole, positionIn(context, whole, index));
    const ops::Range range = rangeOfSlice(context, index, lengthOf(whole));
    context.steps.spend(range.count);
    Collection* part =
        context.heap.collection(whole.sequence() ? whole.sequence()->kind : Collection::Kind::List);
    for (Index i = 0; i < range.count; ++i)
        part->items.append(itemOf(context, whole, range.start + i * range.step));
    return part;
}

void assignItem(Context& context, const Object& whole, const Object& index, const Object& item) {
    if (whole.is<Value>())
        fail("cannot assign to an element of a tensor; write where(mask, new, x), or gather the "
             "parts in a list and stack(parts)");
    Collection* collection = whole.collection();
    if (!collection || collection->kind == Collection::Kind::Tuple)
        fail("cannot assign to an item of {}", describe(whole));
    context.steps.spend(2);
    if (whole.dict())
        return context.recorder.nameItem(*collection, collection->put(keyOf(context, index), item));
    const Index position = positionIn(context, whole, index);
    collection->items.set(position, item);
    context.recorder.nameItem(*collection, position);
}

} // namespace tapewalk::language
