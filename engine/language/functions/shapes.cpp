#include "engine/language/functions/groups.h"
#include "engine/language/runtime/operators.h"
#include "engine/ops/ops.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tapewalk::language {
namespace {

std::vector<Value> partsOf(const Arguments& args) {
    std::vector<Value> parts;
    for (const Object& item : itemsOf(args.context, args["parts"]))
        parts.push_back(toTensor(args.context, item, args.name() + ": each part"));
    if (parts.empty())
        fail("{} needs at least one tensor", args.name());
    return parts;
}

Object transposed(Arguments& args) {
    const Value x = args.tensor("x");
    if (!args.has("axes"))
        return ops::transpose(x);
    const Axes axes = args.integers("axes");
    if (args.invocation.positional.size() != 3 || axes.size() != 2)
        return ops::transpose(x, axes);
    // Two separate numbers are two axes to swap in PyTorch, and all the axes in NumPy.
    const bool inOrder = x.rank() == 2 && normalizeAxis("transpose", axes[0], 2) == 0;
    constexpr std::string_view difference =
        "given (0, 1), PyTorch swaps the axes and NumPy keeps them";
    if (!inOrder || args.follows(Library::Torch, difference))
        return ops::swapAxes(x, axes[0], axes[1]);
    if (!args.context.isUsing(Library::NumPy) && !args.context.isUsing(Library::Jax))
        fail("transpose: {}; write x.T", difference);
    return ops::transpose(x, axes);
}

Object flattened(Arguments& args) {
    const Value x = args.tensor("x");
    if (!args.has("end"))
        return ops::flatten(x, args.integer("start"));
    Shape shape = x.shape();
    const auto first = shape.begin() + normalizeAxis("flatten", args.integer("start"), x.rank());
    const auto end = shape.begin() + normalizeAxis("flatten", args.integer("end"), x.rank()) + 1;
    if (end <= first)
        fail("flatten: 'end' comes before 'start'");
    *first = elementCount({first, end});
    shape.erase(first + 1, end);
    return ops::reshape(x, shape);
}

Object squeezed(Arguments& args) {
    const Value x = args.tensor("x");
    Axes axes = args.has("axis") ? args.integers("axis") : allAxes(x.rank());
    for (Index& axis : axes)
        axis = normalizeAxis("squeeze", axis, x.rank());
    Shape shape;
    for (Index axis = 0; axis < x.rank(); ++axis)
        if (x.shape()[axis] != 1 || std::ranges::count(axes, axis) == 0)
            shape.push_back(x.shape()[axis]);
    return ops::reshape(x, shape);
}

Object expanded(Arguments& args) {
    const Value x = args.tensor("x");
    Shape shape = args.integers("shape");
    for (Index back = 1; back <= std::min<Index>(x.rank(), std::ssize(shape)); ++back)
        if (shape.end()[-back] == -1)
            shape.end()[-back] = x.shape().end()[-back];
    return ops::broadcastTo(x, shape);
}

Index sizeAlong(const Arguments& args) {
    const Value x = args.tensor("x");
    return x.shape()[normalizeAxis(args.name(), args.integer("axis"), x.rank())];
}

/// The pieces that lie between the cuts.
Object cutAt(const Arguments& args, std::vector<Index> cuts) {
    const Index size = sizeAlong(args);
    cuts.push_back(size);
    Collection* pieces = args.context.heap.list();
    Index start = 0;
    for (const Index stop : cuts)
        pieces->items.append(
            ops::sliceAxis(args.tensor("x"), args.integer("axis"),
                           ops::Range::fromSlice(std::exchange(start, stop), stop, 1, size)));
    return pieces;
}

Object cutEvery(const Arguments& args, Index width) {
    if (width < 1)
        fail("{}: the pieces must have a size of at least 1", args.name());
    const Index size = sizeAlong(args);
    args.context.steps.spend(size / width);
    std::vector<Index> cuts;
    for (Index cut = width; cut < size; cut += width)
        cuts.push_back(cut);
    return cutAt(args, cuts);
}

Object splitUp(Arguments& args) {
    const bool bySize = args.follows(
        Library::Torch, "PyTorch's n is the size of a piece, and NumPy's the number of pieces");
    if (args["n"].isNumber() || (args["n"].is<Value>() && args.tensor("n").rank() == 0)) {
        if (bySize)
            return cutEvery(args, args.integer("n"));
        args.context.steps.spend(std::max<Index>(args.integer("n"), 0));
        const std::vector<Value> pieces =
            ops::split(args.tensor("x"), args.integer("n"), args.integer("axis"));
        return args.context.heap.list({pieces.begin(), pieces.end()});
    }
    std::vector<Index> cuts = args.integers("n");
    if (bySize) {
        checkShape(cuts);
        std::partial_sum(cuts.begin(), cuts.end(), cuts.begin());
        if (cuts.empty() || cuts.back() != sizeAlong(args))
            fail("split: the sizes must add up to {}", sizeAlong(args));
        cuts.pop_back();
    }
    return cutAt(args, cuts);
}

Object padded(Arguments& args) {
    const Value x = args.tensor("x");
    const Tensor given = literalTensor(args.context, args["widths"]);
    const Shape pairs{x.rank(), 2};
    if (!given || given.dtype() != DType::I64 || broadcastShapes(given.shape(), pairs) != pairs ||
        (given.shape().size() < 2 && args.style != Arguments::Style::Prefixed))
        fail("pad: 'widths' must be [[before, after], …], with a pair for each of the {} axes",
             x.rank());
    const Strides strides = broadcastStrides(given.shape(), denseStrides(given.shape()), pairs);
    std::vector<std::pair<Index, Index>> widths;
    widths.reserve(x.rank());
    for (Index axis = 0; axis < x.rank(); ++axis)
        widths.emplace_back(given.data<Index>()[axis * strides[0]],
                            given.data<Index>()[axis * strides[0] + strides[1]]);
    return ops::pad(x, widths);
}

Object dotProduct(Arguments& args) {
    const auto rank = [&](const Object& object) {
        return object.isNumber() ? 0 : toTensor(args.context, object, "dot's operand").rank();
    };
    if (rank(args["b"]) > 2 && rank(args["a"]) > 1)
        fail("dot differs from @ when its second operand has more than two axes; write a @ b");
    const bool scales = rank(args["a"]) == 0 || rank(args["b"]) == 0;
    return applyOp(args.context, scales ? ops::mul : ops::matmul, args.all());
}

Object sizeOfAxes(Arguments& args) {
    return args.has("axis") ? sizeAlong(args)
                            : fromIntegers(args.context, args.tensor("x").shape());
}

Object upperTriangle(Arguments& args) {
    const Value turned = ops::swapAxes(args.tensor("x"), -1, -2);
    return ops::swapAxes(ops::tril(turned, -args.integer("k")), -1, -2);
}

} // namespace

std::span<const Declaration> shapeFunctions() {
    using A = Arguments&;
    static constexpr Declaration declarations[] = {
        {"matmul(a, b)", {}, [](A args) { return applyOp(args.context, ops::matmul, args.all()); }},
        {"outer(a, b)", "Every element of a times every element of b, as a matrix.",
         [](A args) -> Object {
             const Value a = args.tensor("a");
             return ops::outer(a, args.tensor("b"));
         }},
        {"transpose(x, axes+=None)", "Puts the axes in the given order, or reverses them.",
         transposed},
        {"reshape(x, shape+)", "The same elements in another shape, of which one size may be −1.",
         [](A args) -> Object { return ops::reshape(args.tensor("x"), args.integers("shape")); }},
        {"flatten(x, start=0, end=None)", "Merges the axes from start on into one.", flattened},
        {"broadcast_to(x, shape)", "Repeats x along new axes and axes of size 1.",
         [](A args) -> Object {
             return ops::broadcastTo(args.tensor("x"), args.integers("shape"));
         }},
        {"concat(parts, axis=0)", "Joins tensors along an axis that they have.",
         [](A args) -> Object { return ops::concat(partsOf(args), args.integer("axis")); }},
        {"stack(parts, axis=0)", "Joins tensors of one shape along a new axis.",
         [](A args) -> Object { return ops::stack(partsOf(args), args.integer("axis")); }},
        {"split(x, n, axis=0)", "A list of n equal pieces.", splitUp},
        {"pad(x, widths)", "Adds zeros: [[before, after], …], with a pair for each axis.", padded},
        {"tril(x, k=0)", "Zeroes what lies above a matrix's diagonal.",
         [](A args) -> Object { return ops::tril(args.tensor("x"), args.integer("k")); }},
        {"one_hot(i, n)", "For each integer i, a row of n zeros with a 1 at i.",
         [](A args) -> Object { return ops::oneHot(args.tensor("i"), args.integer("n")); }},

        {"dot(a, b)", {}, dotProduct},
        {"triu(x, k=0)", {}, upperTriangle},
        {"permute(x, axes+)",
         {},
         [](A args) -> Object { return ops::transpose(args.tensor("x"), args.integers("axes")); }},
        {"swapaxes(x, a, b)",
         {},
         [](A args) -> Object {
             return ops::swapAxes(args.tensor("x"), args.integer("a"), args.integer("b"));
         }},
        {"expand_dims(x, axis)",
         {},
         [](A args) -> Object { return ops::expandDims(args.tensor("x"), args.integer("axis")); }},
        {"squeeze(x, axis=None)", {}, squeezed},
        {".expand(x, shape+)", {}, expanded},
        {"chunk(x, n, axis=0)",
         {},
         [](A args) {
             return cutEvery(
                 args, args.integer("n") < 1 ? 0 : (sizeAlong(args) - 1) / args.integer("n") + 1);
         }},
        {".size(x, axis=None)", {}, sizeOfAxes},
        {"@shape(x)",
         {},
         [](A args) { return fromIntegers(args.context, args.tensor("x").shape()); }},
        {"@ndim(x)", {}, [](A args) -> Object { return args.tensor("x").rank(); }},
        {"@size(x)", {}, [](A args) -> Object { return args.tensor("x").size(); }},
        {"@dtype(x)",
         {},
         [](A args) -> Object {
             return args.context.heap.text(toString(args.tensor("x").dtype()));
         }},
        {"@device(x)", {}, [](A args) -> Object { return args.context.heap.text("cpu"); }},
        {"@T(x)", {}, [](A args) -> Object { return ops::transpose(args.tensor("x")); }},
        {"@mT(x)", {}, [](A args) -> Object { return ops::swapAxes(args.tensor("x"), -1, -2); }},
    };
    return declarations;
}

} // namespace tapewalk::language
