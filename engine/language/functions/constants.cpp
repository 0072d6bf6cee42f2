#include "engine/language/functions/groups.h"
#include "engine/language/runtime/arrays.h"
#include "engine/ops/ops.h"

#include <algorithm>
#include <cmath>

namespace tapewalk::language {
namespace {

Shape shapeArgument(const Arguments& args) {
    return args.has("shape") ? args.integers("shape") : Shape{};
}

Object filled(const Arguments& args, Shape shape, double value) {
    return ops::full(args.builder(), {args.builder().floatType(), std::move(shape)}, value);
}

Object evenlyStepped(Arguments& args) {
    const double start = args.has("stop") ? args.number("start") : 0;
    const double stop = args.number(args.has("stop") ? "stop" : "start"),
                 step = args.number("step");
    const double count = std::ceil((stop - start) / step);
    if (!(std::abs(count) < 0x1p62))
        fail("arange: a step of {} never gets from {} to {}", step, start, stop);
    const bool whole = std::ranges::none_of(args.all(), [](const Object& bound) {
        return bound.is<double>() || (bound.is<Value>() && isFloat(bound.as<Value>().dtype()));
    });
    return ops::arange(args.builder(), start, step, std::max<Index>(0, static_cast<Index>(count)),
                       whole ? DType::I64 : args.builder().floatType());
}

/// PyTorch's tensor() copies, and no gradient flows through the copy.
Object copiedTensor(Arguments& args) {
    return withoutGradient(args.context, args.tensor("values"));
}

Object floatTensor(Arguments& args) {
    const Object& values = args["values"];
    const bool isSize = values.sequence() && values.sequence()->kind == Collection::Kind::Tuple;
    if (values.isNumber() || isSize)
        fail("Tensor takes a list, since given a size it holds uninitialised numbers; write "
             "tensor(2.0) or zeros(n)");
    if (values.is<Value>() && args.context.recorder.carriesGradient(values.as<Value>()))
        fail("Tensor is given a tensor that has a gradient; write x.clone() or x.detach()");
    return ops::toFloat(copiedTensor(args).as<Value>());
}

} // namespace

std::span<const Declaration> constantFunctions() {
    using A = Arguments&;
    static constexpr Declaration declarations[] = {
        {"array(values)", "A tensor of the numbers in nested lists; it gets no gradient.",
         [](A args) -> Object { return args.tensor("values"); }},
        {"zeros(shape+)", "A tensor of zeros.",
         [](A args) { return filled(args, args.integers("shape"), 0); }},
        {"ones(shape+)", "A tensor of ones.",
         [](A args) { return filled(args, args.integers("shape"), 1); }},
        {"full(shape, value)", "A tensor that has one value throughout.",
         [](A args) { return filled(args, args.integers("shape"), args.number("value")); }},
        {"zeros_like(x)", "Zeros in the shape of x.",
         [](A args) { return filled(args, args.tensor("x").shape(), 0); }},
        {"ones_like(x)", "Ones in the shape of x.",
         [](A args) { return filled(args, args.tensor("x").shape(), 1); }},
        {"eye(n, m=None)", "The identity matrix.",
         [](A args) -> Object {
             return ops::eye(args.builder(), args.integer("n"),
                             args.integer(args.has("m") ? "m" : "n"), args.builder().floatType());
         }},
        {"arange(start, stop=None, step=1)", "The numbers that range would count, as a tensor.",
         evenlyStepped},
        {"linspace(start, stop, num=50)", "Evenly spaced numbers, with both ends.",
         [](A args) -> Object {
             return ops::linspace(args.builder(), args.number("start"), args.number("stop"),
                                  args.integer("num"));
         }},
        {"rand(shape+=None, seed=None)",
         "Random numbers between 0 and 1, the same on every machine.",
         [](A args) -> Object {
             return ops::rand(args.builder(), shapeArgument(args), seedFor(args));
         }},
        {"randn(shape+=None, seed=None)",
         "Standard normal random numbers, the same on every machine.",
         [](A args) -> Object {
             return ops::randn(args.builder(), shapeArgument(args), seedFor(args));
         }},
        {"randint(n, shape, seed=None)", "Random integers from 0 to n − 1.",
         [](A args) -> Object {
             return ops::randint(args.builder(), args.integer("n"), shapeArgument(args),
                                 args.seed());
         }},

        {"tensor(values)", {}, copiedTensor},
        {"Tensor(values)", {}, floatTensor},
        {"randn_like(x, *, seed=None)",
         {},
         [](A args) -> Object {
             return ops::randn(args.builder(), args.tensor("x").shape(), seedFor(args));
         }},
    };
    return declarations;
}

} // namespace tapewalk::language
