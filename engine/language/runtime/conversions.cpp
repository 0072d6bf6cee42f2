#include "engine/language/runtime/conversions.h"

#include "engine/language/runtime/arrays.h"
#include "engine/language/syntax/messages.h"
#include "engine/ops/ops.h"

#include <algorithm>
#include <cmath>

namespace tapewalk::language {
namespace {

bool isListLike(const Object& object) {
    return object.sequence() || object.is<const IntegerRange*>();
}

/// Gathers nested lists of numbers.
class LiteralReader {
public:
    explicit LiteralReader(Context& context) : m_context(context) {}

    Tensor read(const Object& object) {
        for (Object first = object; isListLike(first); first = itemOf(m_context, first, 0)) {
            checkNesting(static_cast<int>(m_shape.size()));
            m_shape.push_back(lengthOf(first));
            if (m_shape.back() == 0)
                break;
        }
        if (!gather(object, 0))
            return {};
        checkShape(m_shape);
        const DType floats = m_context.recorder.peek().floatType();
        const DType dtype = m_anyFloat || m_numbers.empty() ? floats
                            : m_anyInteger                  ? DType::I64
                                                            : DType::Bool;
        return Tensor({dtype, m_shape}, m_numbers);
    }

private:
    bool gather(const Object& object, std::size_t axis) {
        m_context.steps.spend();
        if (!object.isNumber() && !isListLike(object))
            return false;
        if (object.isNumber() ? axis != m_shape.size()
                              : axis == m_shape.size() || lengthOf(object) != m_shape[axis])
            fail("the rows of an array must be alike: found {} beside {}", describe(object),
                 axis == m_shape.size() ? "a number"
                                        : "a list of " + counted(m_shape[axis], "item"));
        if (object.isNumber()) {
            m_anyFloat |= object.is<double>();
            m_anyInteger |= object.is<Index>();
            m_numbers.push_back(object.number());
            return true;
        }
        for (Index i = 0; i < m_shape[axis]; ++i)
            if (!gather(itemOf(m_context, object, i), axis + 1))
                return false;
        return true;
    }

    Context& m_context;
    Shape m_shape;
    std::vector<double> m_numbers;
    bool m_anyFloat = false;
    bool m_anyInteger = false;
};

Value stacked(Context& context, const Object& object, std::string_view what, int depth) {
    checkNesting(depth);
    if (object.is<Value>())
        return object.as<Value>();
    if (!isTensorLike(object))
        fail("{} must be a tensor or a number, and is {}", what, describe(object));
    if (Tensor literal = literalTensor(context, object))
        return context.recorder.builder().constant(std::move(literal));
    std::vector<Value> rows;
    for (const Object& item : itemsOf(context, object))
        rows.push_back(stacked(context, item, what, depth + 1));
    context.recorder.builder();
    return ops::stack(rows);
}

Tree treeOf(Context& context, const Object& object, std::string_view what, Leaves leaves,
            int depth) {
    checkNesting(depth);
    context.steps.spend(4);
    if (object.is<Value>())
        return object.as<Value>();
    if (object.isNumber())
        return toTensor(context, leaves == Leaves::AsTheyAre ? object : Object(object.number()),
                        what);
    if (object.is<None>() && leaves == Leaves::FloatsOrNone)
        return {};
    if (!object.sequence() && !object.dict())
        fail("{} must be tensors, or lists, tuples and dicts of them; found {}{}", what,
             describe(object), object.is<None>() && depth == 0 ? " (is a return missing?)" : "");
    const Collection& collection = *object.collection();
    std::vector<Tree> children;
    children.reserve(collection.items.size());
    for (const Object& item : collection.items)
        children.push_back(treeOf(context, item, what, leaves, depth + 1));
    if (object.sequence())
        return (collection.kind == Collection::Kind::List ? Tree::list
                                                          : Tree::tuple)(std::move(children));
    std::map<std::string, Tree> byKey;
    for (std::size_t i = 0; i < children.size(); ++i)
        byKey.emplace(collection.labelOf(i), std::move(children[i]));
    return Tree::dict(byKey);
}

} // namespace

bool isTensorLike(const Object& object) {
    return object.is<Value>() || object.isNumber() || isListLike(object);
}

Value toTensor(Context& context, const Object& object, std::string_view what) {
    context.recorder.builder();
    return stacked(context, object, what, 0);
}

Tensor literalTensor(Context& context, const Object& object) {
    return LiteralReader(context).read(object);
}

Index toInteger(Context& context, const Object& object, std::string_view what) {
    if (object.isNumber() || object.is<Value>()) {
        const double number = toNumber(context, object, what);
        // So that the sum of any two fits.
        if (std::abs(number) >= 0x1p62)
            fail("{} is {}, which is past the limit of 2 ** 62", what, number);
        if (number == std::floor(number))
            return object.isInteger() ? object.integer() : static_cast<Index>(number);
    }
    fail("{} must be a whole number, and is {}", what, describe(object));
}

double toNumber(Context& context, const Object& object, std::string_view what) {
    if (object.isNumber())
        return object.number();
    if (!object.is<Value>() || object.as<Value>().size() != 1)
        fail("{} must be a number, and is {}", what, describe(object));
    const Value value = object.as<Value>();
    if (isFloat(value.dtype()) && context.recorder.dependsOnInput(value))
        fail("{} must be a plain number, since no derivative flows through it; for the current "
             "value "
             "write float(x)",
             what);
    return context.recorder.decide(value, what);
}

std::vector<Index> toIntegers(Context& context, const Object& object, std::string_view what) {
    if (!isListLike(object) && !(object.is<Value>() && object.as<Value>().rank() == 1))
        return {toInteger(context, object, what)};
    std::vector<Index> integers;
    for (const Object& item : itemsOf(context, object))
        integers.push_back(toInteger(context, item, what));
    return integers;
}

bool isTrue(Context& context, const Object& object) {
    if (object.isNumber())
        return object.number() != 0;
    if (object.is<Value>())
        return context.recorder.decide(object.as<Value>(), "a condition", true) != 0;
    if (object.text())
        return !object.text()->empty();
    if (object.is<Module>())
        fail("a condition cannot be {}", describe(object));
    return isListLike(object) || object.dict() ? lengthOf(object) > 0 : !object.is<None>();
}

Object fromIntegers(Context& context, const std::vector<Index>& integers) {
    return context.heap.tuple({integers.begin(), integers.end()});
}

Index lengthOf(const Object& object) {
    if (const Collection* items = object.collection())
        return items->live ? items->live->length() : std::ssize(items->items);
    if (const auto* range = object.pointer<const IntegerRange>())
        return range->count;
    if (object.is<Value>() && object.as<Value>().rank() > 0)
        return object.as<Value>().shape()[0];
    fail("expected a list, a range or a tensor with rows, and found {}{}", describe(object),
         object.is<Index>() ? "; to count, write range(n)" : "");
}

Object itemOf(Context& context, const Object& object, Index position) {
    if (Collection* items = object.collection()) {
        if (items->state == Collection::State::Iterator && context.isPasted())
            items->state = Collection::State::UsedUp;
        if (items->live)
            return items->live->item(position);
        return object.dict() ? Object(items->keys->inOrder[position]) : items->items[position];
    }
    if (const auto* range = object.pointer<const IntegerRange>())
        return range->start + position * range->step;
    context.recorder.builder();
    const Value row =
        ops::sliceAxis(object.as<Value>(), 0, ops::Range::fromIndex(position, lengthOf(object)));
    if (row.rank() == 0 && libraryOf(context, object) == Library::NumPy)
        return adopt(context, row, Library::NumPy);
    return viewOf(context, object, row, Sharing::Run);
}

std::vector<Object> itemsOf(Context& context, const Object& object) {
    const Index length = lengthOf(object);
    context.steps.spend(length);
    std::vector<Object> items;
    items.reserve(length);
    for (Index i = 0; i < length; ++i)
        items.push_back(itemOf(context, object, i));
    return items;
}

Tree toTree(Context& context, const Object& object, std::string_view what, Leaves leaves) {
    return treeOf(context, object, what, leaves, 0);
}

Object fromTree(Context& context, const Tree& tree) {
    if (tree.kind() == Tree::Kind::Leaf)
        return adopt(context, tree.value());
    Collection* collection = tree.kind() == Tree::Kind::Dict   ? context.heap.dict()
                             : tree.kind() == Tree::Kind::List ? context.heap.list()
                                                               : context.heap.tuple({});
    for (std::size_t i = 0; i < tree.children().size(); ++i) {
        context.steps.spend();
        if (tree.kind() == Tree::Kind::Dict)
            collection->put(context.heap.text(tree.keys()[i]), fromTree(context, tree[i]));
        else
            collection->items.append(fromTree(context, tree[i]));
    }
    return collection;
}

} // namespace tapewalk::language
