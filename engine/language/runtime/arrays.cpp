#include "engine/language/runtime/arrays.h"

#include "engine/language/runtime/conversions.h"
#include "engine/language/syntax/messages.h"
#include "engine/ops/ops.h"

#include <algorithm>
#include <ranges>

namespace tapewalk::language {
namespace {

/// The views that lead from `from` to `part`, last first. Nothing if other ops lie between.
std::optional<std::vector<Value>> viewsBetween(Value from, Value part) {
    std::vector<Value> views;
    for (; part.id() != from.id(); part = {part.builder(), part.node().inputs[0]}) {
        if (part.node().inputs.size() != 1)
            return {};
        views.push_back(part);
    }
    return views;
}

/// Cuts from `other` what the view has of its base.
Value cutAlike(const Array& view, Value other) {
    const std::optional<std::vector<Value>> views = viewsBetween(view.cutFrom, view.node);
    if (!views || view.mayBeCopy)
        fail("this tensor may share its memory with the one that it was taken from, and one of the "
             "two is changed in place; make a copy first");
    for (const Value step : std::views::reverse(*views))
        other = other.builder().emit(*step.node().op, {&other, 1}, step.node().attributes);
    return other;
}

Value fitted(Value value, const TensorType& type) {
    while (value.rank() > type.rank() && value.shape()[0] == 1)
        value = ops::reshape(value, {value.shape().begin() + 1, value.shape().end()});
    if (broadcastShapes(value.shape(), type.shape) != type.shape)
        fail("cannot put {} in the place of elements that have the shape {}", describe(value),
             toString(type.shape));
    return ops::cast(value, type.dtype);
}

/// Whether the backward pass may need the present contents of `value`.
bool hasBeenUsed(Context& context, Value value) {
    GraphBuilder& graph = value.builder();
    context.steps.spend(static_cast<Index>(graph.size() - value.id().index()) / 16);
    for (std::size_t i = value.id().index() + 1; i < graph.size(); ++i)
        if (std::ranges::count(graph[NodeId(i)].inputs, value.id()) > 0 &&
            context.recorder.carriesGradient({graph, NodeId(i)}))
            return true;
    return false;
}

/// What `base` holds after a change that is hidden from differentiation: the new elements, through
/// which the gradient flows as it did through the old ones.
Value changedUnseen(Context& context, const Array& base, Value elements) {
    elements = withoutGradient(context, elements);
    if (!context.recorder.carriesGradient(base.node))
        return elements;
    const Value held = ops::stopGradient(base.node);
    return elements + (base.node - held);
}

void refuseChange(Context& context, const Object& target, Value value) {
    const Array& array = *target.array();
    const Array& base = array.base ? *array.base : array;
    if (libraryOf(context, target) == Library::Jax)
        fail("JAX's arrays cannot be changed in place; write where(mask, new, x)");
    if (!changesInPlace(context, target))
        fail("cannot change {} in place; write where(mask, new, x), or gather the parts in a list "
             "and stack(parts)",
             describe(target));
    if (context.recorder.insideTransform() && !base.madeInTransform)
        fail("a transformed function cannot change a tensor from outside it in place; bind the "
             "variable again, as in x = x + 1");
    if (base.sharedWithInput)
        fail("this tensor shares its memory with one that requires a gradient, so it cannot be "
             "changed in place; make a copy first");
    if (context.gradientsOff)
        return;
    if (!array.detached && base.isLeaf)
        fail("a tensor that was made with requires_grad=True cannot be changed in place; bind the "
             "variable again, as in w = w - step");
    if (array.detached && context.recorder.carriesGradient(value))
        fail("a value that has a gradient cannot be written in place into a detached tensor; bind "
             "the variable again, as in x = x + y");
    if (array.detached && !context.calledBackward && hasBeenUsed(context, base.node))
        fail("the backward pass may still need the values that this changes in place; change them "
             "before they are used, or change a copy");
}

} // namespace

Value Array::current() {
    if (base && base->node.id() != cutFrom.id()) {
        node = cutAlike(*this, base->node);
        cutFrom = base->node;
    }
    return node;
}

Library libraryOf(const Context& context, const Object& object) {
    if (object.array() && object.array()->library != Library::Own)
        return object.array()->library;
    const bool numPy = context.isUsing(Library::NumPy), jax = context.isUsing(Library::Jax);
    if (!context.isUsing(Library::Torch))
        return jax ? Library::Jax : numPy ? Library::NumPy : Library::Own;
    // NumPy has no transforms.
    return jax || (numPy && !context.recorder.insideTransform()) ? Library::Own : Library::Torch;
}

Library joinedLibrary(std::span<const Object> operands) {
    // NumPy gives way to every other library, and so to the tensors that a transform hands in.
    Library joined = Library::Own;
    bool anyOwn = false;
    for (const Object& operand : operands)
        if (const Array* array = operand.array()) {
            joined = std::max(joined, array->library);
            anyOwn |= array->library == Library::Own;
        }
    return anyOwn && joined == Library::NumPy ? Library::Own : joined;
}

Object adopt(Context& context, const Object& object, Library library) {
    if (!object.is<Value>() || object.array())
        return object;
    context.steps.spend();
    Value value = object.as<Value>();
    const bool isInput = value.node().isInput() && value.id().index() + 1 == value.builder().size();
    if (context.gradientsOff && !isInput)
        value = withoutGradient(context, value);
    return context.heap.array({.node = value,
                               .library = library,
                               .isScalar = value.rank() == 0,
                               .madeInTransform = context.recorder.insideTransform()});
}

Object viewOf(Context& context, const Object& whole, Value part, Sharing sharing) {
    Array* source = whole.array();
    const Object result = adopt(context, part, source ? source->library : Library::Own);
    if (!source || (source->isScalar && libraryOf(context, whole) == Library::NumPy))
        return result;
    Array& view = *result.array();
    view.base = source->base ? source->base : source;
    view.cutFrom = view.base->node;
    view.isScalar = false;
    view.isStrided = source->isStrided || sharing == Sharing::Strided;
    view.mayBeCopy = source->mayBeCopy || (source->isStrided && sharing == Sharing::Reshaped);
    view.detached = source->detached || view.node.node().op == &ops::stopGradient;
    return result;
}

bool changesInPlace(const Context& context, const Object& object) {
    // Autograd hands a function stand-ins for its arrays, which never change.
    if (!object.array() || (context.usesAutograd && context.recorder.insideTransform()))
        return false;
    const Library library = libraryOf(context, object);
    if (library == Library::Own && context.isUsing(Library::Torch))
        fail("this file uses several libraries, which differ on changes in place, and it is not "
             "clear whose tensor this is; bind the variable again, as in x = x + 1");
    return library == Library::Torch || (library == Library::NumPy && !object.array()->isScalar);
}

void overwrite(Context& context, const Object& target, const Object& value) {
    if (!target.array())
        fail("cannot change {} in place", describe(target));
    Array& array = *target.array();
    Array& base = array.base ? *array.base : array;
    const TensorType& type = array.current().type();
    Value elements = fitted(toTensor(context, value, "the new value"), type);
    refuseChange(context, target, elements);
    elements = array.base ? withElements(
                                context, base.node,
                                [&](Value table) { return cutAlike(array, table); }, elements)
                          : ops::broadcastTo(elements, type.shape);
    ++context.changes;
    const std::string name = context.recorder.topName(base.node);
    base.node =
        context.gradientsOff || array.detached ? changedUnseen(context, base, elements) : elements;
    if (!name.empty() && !context.recorder.insideTransform())
        context.recorder.nameAtTop(base.node, name);
}

void update(Context& context, const Object& target, const Object& result) {
    const Value old = toTensor(context, target, "the target"), value = result.as<Value>();
    if (value.shape() != old.shape() || (isFloat(value.dtype()) && !isFloat(old.dtype())))
        fail("the result is {}, which cannot be stored in place in {}; bind the variable again, as "
             "in x = x + y",
             describe(value), describe(old));
    overwrite(context, target, result);
}

Value withElements(Context& context, Value whole, const std::function<Value(Value)>& select,
                   Value values) {
    GraphBuilder& builder = context.recorder.builder();
    const Value table = ops::arange(builder, 0, 1, whole.size(), DType::I64);
    const Value selected = select(ops::reshape(table, whole.shape()));
    if (context.recorder.insideTransform() && context.recorder.dependsOnInput(selected))
        fail("inside a transformed function, the elements to change cannot depend on a tensor; "
             "write where(mask, new, x)");
    values = fitted(values, {whole.dtype(), selected.shape()});
    const std::vector<double> positions = context.recorder.today(selected).toDoubles();
    if (positions.empty())
        return whole;
    std::vector<double> changed(whole.size()), sources(whole.size());
    for (Index i = 0; i < std::ssize(positions); ++i) {
        const auto position = static_cast<std::size_t>(positions[i]);
        if (std::exchange(changed[position], 1) != 0 && context.recorder.carriesGradient(values))
            fail("this changes one element twice, which leaves its gradient undefined");
        sources[position] =
            static_cast<double>(broadcastPosition(i, selected.shape(), values.shape()));
    }
    const Value mask = builder.constant(Tensor({DType::Bool, whole.shape()}, changed));
    if (values.size() == 1)
        return ops::where(mask, ops::reshape(values, {}), whole);
    const Value indices = builder.constant(Tensor({DType::I64, whole.shape()}, sources));
    return ops::where(mask, ops::take(ops::flatten(values), indices), whole);
}

Value withoutGradient(Context& context, Value value) {
    // A transform may differentiate with respect to a constant.
    const bool flows = context.recorder.carriesGradient(value) ||
                       (context.recorder.insideTransform() && isFloat(value.dtype()) &&
                        !value.node().isLeaf() && value.node().op != &ops::stopGradient);
    context.recorder.builder();
    return flows ? ops::stopGradient(value) : value;
}

void checkCurrent(const Object& object) {
    const Collection* items = object.collection();
    if (items && items->state == Collection::State::Replaced)
        fail("'+=' has given this list's other variable a new list, where Python would have "
             "changed the list in place; write .extend(…) to change it, or a = a + […] to keep it");
    if (items && items->state == Collection::State::UsedUp)
        fail("Python can run through this only once, and has done so; write list(…) around it "
             "where it is made");
}

} // namespace tapewalk::language
