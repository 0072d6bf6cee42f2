#include "engine/language/functions/groups.h"
#include "engine/language/runtime/operators.h"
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
    const bool whole = std::ranges::none_of(args.all(), &Object::is<double>);
    return ops::arange(args.builder(), start, step, std::max<Index>(0, static_cast<Index>(count)),
                       whole ? DType::I64 : args.builder().floatType());
}

/// The seed for a call, which says so if the file expects another library's numbers.
Index seedFor(const Arguments& args, std::string_view parameter = {}) {
    if (args.library != Library::Own)
        args.context.notify(fmt::format("Random numbers are Tapewalk's own, and differ from {}'s.",
                                        nameOf(args.library)));
    if (parameter == "seed")
        return args.seed();
    return parameter.empty() ? args.context.nextSeed() : args.integer(parameter) & 0xFFFFFFFF;
}

/// offset + scale × draws, without nodes for an offset of 0 or a scale of 1.
Object rescaled(const Arguments& args, Value draws, double offset, double scale) {
    draws = scale == 1 ? draws : draws * scale;
    draws = offset == 0 ? draws : draws + offset;
    // Python's and NumPy's single draws are plain numbers.
    if (args.library != Library::Jax && args.library != Library::Torch && !args.has("shape"))
        return args.context.recorder.today(draws).at(0);
    return draws;
}

Object uniformDraws(const Arguments& args, Index seed) {
    const double low = args.number("low");
    return rescaled(args, ops::rand(args.builder(), shapeArgument(args), seed), low,
                    args.number("high") - low);
}

Object integerDraws(Arguments& args) {
    const bool shapeIsSecond = args["high"].sequence() != nullptr;
    const bool bothBounds = args.has("high") && !shapeIsSecond;
    const Index low = bothBounds ? args.integer("low") : 0,
                high = args.integer(bothBounds ? "high" : "low");
    const Shape shape = shapeIsSecond ? args.integers("high") : shapeArgument(args);
    const Value draws = ops::randint(args.builder(), high - low, shape, seedFor(args));
    return low == 0 ? draws : draws + static_cast<double>(low);
}

/// A key of JAX's is a seed here.
Object splitKey(Arguments& args) {
    const auto key = static_cast<std::uint64_t>(args.integer("key"));
    const Index count = args.integer("num");
    args.context.steps.spend(std::max<Index>(count, 0));
    Collection* keys = args.context.heap.list();
    for (Index i = 0; i < count; ++i)
        keys->items.append(static_cast<Index>(((key << 20) + i + 1) * 0x9E3779B97F4A7C15 >> 32));
    return keys;
}

/// PyTorch's tensor() copies, and no gradient flows through the copy.
Object copiedTensor(Arguments& args) {
    const Value value = args.tensor("values");
    return args.context.recorder.dependsOnInput(value) ? ops::stopGradient(value) : value;
}

Object floatTensor(Arguments& args) {
    if (args["values"].isNumber())
        fail("Tensor(n) would be n uninitialised numbers; write tensor(2.0) or zeros(n)");
    return ops::toFloat(args.tensor("values"));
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
             return ops::rand(args.builder(), shapeArgument(args), seedFor(args, "seed"));
         }},
        {"randn(shape+=None, seed=None)",
         "Standard normal random numbers, the same on every machine.",
         [](A args) -> Object {
             return ops::randn(args.builder(), shapeArgument(args), seedFor(args, "seed"));
         }},
        {"randint(n, shape, seed=None)", "Random integers from 0 to n − 1.",
         [](A args) -> Object {
             return ops::randint(args.builder(), args.integer("n"), shapeArgument(args),
                                 args.seed());
         }},

        {"tensor(values)", {}, copiedTensor},
        {"Tensor(values)", {}, floatTensor},
        {"randn_like(x)",
         {},
         [](A args) -> Object {
             return ops::randn(args.builder(), args.tensor("x").shape(), seedFor(args));
         }},
        {"randint(low, high=None, shape=None)", {}, integerDraws, Library::Torch},
        {"random.randint(low, high=None, shape=None)", {}, integerDraws, Library::NumPy},
        {"random.uniform(low=0, high=1, shape=None)",
         {},
         [](A args) { return uniformDraws(args, seedFor(args)); }},
        {"random.normal(loc=0, scale=1, shape=None)",
         {},
         [](A args) {
             return rescaled(args, ops::randn(args.builder(), shapeArgument(args), seedFor(args)),
                             args.number("loc"), args.number("scale"));
         }},
        {"random.uniform(key, shape=None, *, low=0, high=1)",
         {},
         [](A args) { return uniformDraws(args, seedFor(args, "key")); },
         Library::Jax},
        {"random.normal(key, shape=None)",
         {},
         [](A args) -> Object {
             return ops::randn(args.builder(), shapeArgument(args), seedFor(args, "key"));
         },
         Library::Jax},
        {"random.key(seed)", {}, unchanged, Library::Jax},
        {"random.split(key, num=2)", {}, splitKey, Library::Jax},
    };
    return declarations;
}

} // namespace tapewalk::language
