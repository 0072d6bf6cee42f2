#include "engine/language/functions/callbacks.h"
#include "engine/language/functions/groups.h"

#include <algorithm>

namespace tapewalk::language {
namespace {

using Derivative = Function (*)(const Function&);

std::vector<Index> chosenArguments(std::vector<Index> positions, const Invocation& call,
                                   std::string_view function) {
    const auto count = std::ssize(call.positional);
    for (Index& position : positions) {
        if (position < -count || position >= count)
            fail("argnums is {}, but {} is given {}", position, function,
                 counted(count, "positional argument"));
        position += position < 0 ? count : 0;
    }
    for (const Index position : positions)
        if (std::ranges::count(positions, position) > 1)
            fail("argnums names the argument {} twice", position);
    return positions;
}

/// For a function that gives (result, extra): differentiates the result, and hands the extra on.
Object derivativeWithExtra(Context& context, Derivative derive, const PackedCall& call) {
    Object extra;
    Function function = call.function();
    function.call = [&](const Tree& argument) {
        const Collection* pair = call(argument).sequence();
        if (!pair || pair->items.size() != 2)
            fail("with has_aux, {} must return a pair", function.name);
        extra = pair->items[1];
        return toTree(context, pair->items[0], "the result of " + function.name, Leaves::Floats);
    };
    const Object result = fromTree(context, derive(function)(call.argument(Leaves::Floats)));
    if (derive != valueAndGrad)
        return context.heap.tuple({result, extra});
    const Items& pair = result.collection()->items;
    return context.heap.tuple({context.heap.tuple({pair[0], extra}), pair[1]});
}

template <Derivative derive>
Object derivative(Arguments& args) {
    const Callable& function = args.function("f");
    return derivedFunction(
        args.context, args.name(), function,
        [&interpreter = args.interpreter, &function, positions = args.integers("argnums"),
         asTuple = args["argnums"].sequence() != nullptr,
         hasExtra = args.flag("has_aux")](Invocation& invocation) {
            const PackedCall call(interpreter, function, invocation,
                                  chosenArguments(positions, invocation, function.name), asTuple);
            if (hasExtra)
                return derivativeWithExtra(interpreter.context(), derive, call);
            return fromTree(interpreter.context(),
                            derive(call.function())(call.argument(Leaves::Floats)));
        });
}

Object pushedForward(Arguments& args) {
    const Collection *primals = args["primals"].sequence(), *tangents = args["tangents"].sequence();
    if (!primals || !tangents || primals->items.size() != tangents->items.size())
        fail("jvp takes the arguments and their tangents as tuples of one length: jvp(f, (x,), "
             "(dx,))");
    const PackedCall call(args.interpreter, args.function("f"), primals->items.copy());
    const Tree at = call.argument(Leaves::Floats),
               along = call.pack(tangents->items, Leaves::Floats);
    const auto [value, tangent] = args.context.sharesPassIds
                                      ? confusedJvp(args.context, call.function(), at, along)
                                      : jvp(call.function(), at, along);
    return fromTree(args.context, Tree::tuple({value, tangent}));
}

Object pulledBack(Arguments& args) {
    Context& context = args.context;
    const PackedCall call(args.interpreter, args.function("f"),
                          {args.rest().begin(), args.rest().end()});
    const auto [value, pullback] = vjp(call.function(), call.argument(Leaves::Floats));
    const auto back = [&context, pullback = pullback,
                       single = args.rest().size() == 1](Invocation& invocation) {
        if (invocation.positional.size() != 1 || !invocation.keywords.empty())
            fail(
                "the function from vjp takes one argument: a cotangent in the shape of the result");
        context.recorder.builder();
        const Tree cotangents =
            pullback(toTree(context, invocation.positional[0], "a cotangent", Leaves::Floats));
        return fromTree(context, single ? Tree::tuple({cotangents}) : cotangents);
    };
    return context.heap.tuple(
        {fromTree(context, value), context.heap.callable({.name = "pullback", .made = back})});
}

/// `axes` has the structure of `tree`, down to where one axis or None serves a whole branch.
void spreadAxes(Context& context, const Object& axes, const Tree& tree, std::string_view what,
                std::vector<BatchAxis>& into) {
    const Collection* branches = axes.collection();
    if (!branches) {
        into.insert(into.end(), tree.leaves().size(),
                    axes.is<None>() ? BatchAxis() : toInteger(context, axes, what));
        return;
    }
    const bool isDict = tree.kind() == Tree::Kind::Dict;
    bool fits = tree.kind() != Tree::Kind::Leaf &&
                branches->items.size() == tree.children().size() &&
                isDict == (axes.dict() != nullptr);
    for (const std::string& key : tree.keys())
        fits = fits && branches->find(key);
    if (!fits)
        fail("vmap: {} has {} for {}; they must be alike", what, describe(axes), tree.describe());
    for (std::size_t i = 0; i < tree.children().size(); ++i)
        spreadAxes(context, isDict ? *branches->find(tree.keys()[i]) : branches->items[i], tree[i],
                   what, into);
}

BatchAxes batchAxesOf(Context& context, const Object& axes, std::string_view what) {
    return [&context, axes, what](const Tree& tree) {
        std::vector<BatchAxis> flat;
        spreadAxes(context, axes, tree, what, flat);
        return flat;
    };
}

Object callBatched(Interpreter& interpreter, const Callable& function, const Object& inAxes,
                   const Object& outAxes, const Invocation& invocation) {
    Context& context = interpreter.context();
    refuseKeywords(invocation, "a function from vmap");
    const Collection* each = inAxes.sequence();
    if (inAxes.dict() || (each && each->items.size() != invocation.positional.size()))
        fail("vmap: in_axes is {}, and must have an entry for each of the {}", describe(inAxes),
             counted(invocation.positional.size(), "argument"));
    // An argument that is not batched is passed as it is, so that it may be anything.
    std::vector<Index> batched;
    std::vector<Object> axes;
    for (Index i = 0; i < std::ssize(invocation.positional); ++i)
        if (const Object& axis = each ? each->items[i] : inAxes; !axis.is<None>()) {
            batched.push_back(i);
            axes.push_back(axis);
        }
    if (batched.empty())
        fail("vmap: at least one argument must have a batch axis");
    const PackedCall call(interpreter, function, invocation, batched);
    const Object packedAxes = axes.size() == 1 ? axes[0] : context.heap.tuple(axes);
    const Function mapped = vmap(call.function(), batchAxesOf(context, packedAxes, "in_axes"),
                                 batchAxesOf(context, outAxes, "out_axes"));
    return fromTree(context, mapped(call.argument(Leaves::AsTheyAre)));
}

Object batchedFunction(Arguments& args) {
    const Callable& function = args.function("f");
    return derivedFunction(args.context, "vmap", function,
                           [&interpreter = args.interpreter, &function, in = args["in_axes"],
                            out = args["out_axes"]](Invocation& invocation) {
                               return callBatched(interpreter, function, in, out, invocation);
                           });
}

Object checkpointed(Arguments& args) {
    const Callable& function = args.function("f");
    const auto region = [&interpreter = args.interpreter, &function](Invocation& invocation) {
        Context& context = interpreter.context();
        if (context.redrawsMasks) {
            refuseKeywords(invocation, "a faulty checkpoint");
            const PackedCall call(interpreter, function, invocation.positional);
            return fromTree(context, checkpointWithNewMasks(context, call.function(),
                                                            call.argument(Leaves::AsTheyAre)));
        }
        const std::string_view name =
            function.name == "lambda" ? "checkpoint" : std::string_view(function.name);
        const Recorder::Entered scope(context.recorder, Scope::Kind::Call, name,
                                      context.recorder.place(), true);
        return interpreter.callInScope(function, invocation);
    };
    if (args.rest().empty())
        return derivedFunction(args.context, "", function, region);
    Invocation invocation{{args.rest().begin(), args.rest().end()}};
    return region(invocation);
}

} // namespace

std::span<const Declaration> transformFunctions() {
    static constexpr Declaration declarations[] = {
        {"grad(f, argnums=0, has_aux=False)",
         "The function that gives the gradient of f, which must return one number.",
         derivative<grad>},
        {"value_and_grad(f, argnums=0, has_aux=False)",
         "The function that gives f's value and its gradient.", derivative<valueAndGrad>},
        {"jacfwd(f, argnums=0, has_aux=False)",
         "The function that gives f's Jacobian, column by column in forward mode.",
         derivative<jacfwd>},
        {"jacrev(f, argnums=0, has_aux=False)",
         "The function that gives f's Jacobian, row by row in reverse mode.", derivative<jacrev>},
        {"hessian(f, argnums=0, has_aux=False)", "The function that gives f's second derivatives.",
         derivative<hessian>},
        {"jvp(f, primals, tangents)",
         "f's value at the primals, and its rate of change along the tangents.", pushedForward},
        {"vjp(f, *primals)",
         "f's value at the primals, and the function that pulls a cotangent back to them.",
         pulledBack},
        {"vmap(f, in_axes=0, out_axes=0)", "The function that applies f to each item of a batch.",
         batchedFunction},
        {"checkpoint(f, *arguments, use_reentrant=None)",
         "Marks f's calls as regions to recompute in the backward pass, and not to store.",
         checkpointed},
        {"custom_function(f)",
         "f, ready for rules of its own: .with_vjp(rule), .with_jvp(rule), .with_vmap(rule).",
         customFunction},
        {".with_vjp(f, rule)", {}, withRule},
        {".with_jvp(f, rule)", {}, withRule},
        {".with_vmap(f, rule)", {}, withRule},
    };
    return declarations;
}

} // namespace tapewalk::language
