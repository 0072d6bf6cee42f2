// Other libraries' random numbers. They are Tapewalk's own, but seeding repeats them as it does
// there.

#include "engine/language/functions/groups.h"
#include "engine/ops/ops.h"

#include <algorithm>

namespace tapewalk::language {
namespace {

/// The `position`th of the seeds that follow from `seed`.
Index derivedSeed(Index seed, Index position) {
    const std::uint64_t mixed = (static_cast<std::uint64_t>(seed) << 20) + position + 1;
    return static_cast<Index>(mixed * 0x9E3779B97F4A7C15 >> 32);
}

Shape sizeOfDraws(const Arguments& args) {
    return args.has("shape") ? args.integers("shape") : Shape{};
}

/// offset + scale × draws, without nodes for an offset of 0 or a scale of 1.
Object rescaled(const Arguments& args, Value draws, double offset, double scale) {
    draws = scale == 1 ? draws : draws * scale;
    draws = offset == 0 ? draws : draws + offset;
    // Python's and NumPy's single draws are plain numbers.
    if (args.library != Library::Jax && !args.has("shape"))
        return args.context.recorder.today(draws).at(0);
    return draws;
}

Object uniformDraws(Arguments& args) {
    const double low = args.number("low");
    return rescaled(args, ops::rand(args.builder(), sizeOfDraws(args), seedFor(args)), low,
                    args.number("high") - low);
}

Object normalDraws(Arguments& args) {
    return rescaled(args, ops::randn(args.builder(), sizeOfDraws(args), seedFor(args)),
                    args.number("loc"), args.number("scale"));
}

Object integerDraws(Arguments& args) {
    const Index low = args.has("high") ? args.integer("low") : 0,
                high = args.integer(args.has("high") ? "high" : "low");
    Value draws = ops::randint(args.builder(), high - low, sizeOfDraws(args), seedFor(args));
    draws = low == 0 ? draws : draws + static_cast<double>(low);
    if (args.library == Library::NumPy && !args.has("shape"))
        return static_cast<Index>(args.context.recorder.today(draws).at(0));
    return draws;
}

/// A key of JAX's is a seed here.
Object splitKey(Arguments& args) {
    const Index count = args.integer("num");
    args.context.steps.spend(std::max<Index>(count, 0));
    Collection* keys = args.context.heap.list();
    for (Index i = 0; i < count; ++i)
        keys->items.append(derivedSeed(args.integer("key"), i));
    return keys;
}

/// A generator's attributes are its seed, and how many times it has been drawn from.
Object seeded(Context& context, const Object& generator, Index seed) {
    generator.callable()->attributes->put(context.heap.text("seed"), seed);
    generator.callable()->attributes->put(context.heap.text("draws"), Index{0});
    return generator;
}

Object newGenerator(Context& context, Index seed) {
    const Callable* generator = context.heap.callable(
        {.name = "Generator",
         .made = [](Invocation&) -> Object { fail("a random generator cannot be called"); },
         .attributes = context.heap.dict()});
    return seeded(context, generator, seed);
}

Object seedLibrary(Arguments& args) {
    const Object generator = newGenerator(args.context, args.integer("seed"));
    args.context.libraryGenerators[args.library] = generator.callable()->attributes;
    return generator;
}

} // namespace

bool isGenerator(const Object& object) {
    return object.callable() && object.callable()->attributes &&
           object.callable()->attributes->find("draws");
}

Index seedFor(const Arguments& args) {
    Context& context = args.context;
    if (args.library == Library::Own)
        return args.seed();
    context.notify(fmt::format("Random numbers are Tapewalk's own, and differ from {}'s.",
                               nameOf(args.library)));
    Collection* generator =
        context.generator ? context.generator : context.libraryGenerators[args.library];
    if (!generator || args.has("seed"))
        return args.seed();
    const Index draws = generator->items[1].integer();
    generator->items.set(1, draws + 1);
    return derivedSeed(generator->items[0].integer(), draws);
}

std::span<const Declaration> randomHelpers() {
    using A = Arguments&;
    static constexpr Declaration declarations[] = {
        {"uniform(low, high, shape, seed=None)", {}, uniformDraws},
        {"normal(loc, scale, shape, seed=None)", {}, normalDraws},
        {"integers(low, high, shape, seed=None)", {}, integerDraws},
        {"split_key(key, num)", {}, splitKey},
        {"seed_library(seed)", {}, seedLibrary},
        {"new_generator()", {}, [](A args) { return newGenerator(args.context, 0); }},
        {"seed_generator(generator, seed)",
         {},
         [](A args) { return seeded(args.context, args["generator"], args.integer("seed")); }},
    };
    return declarations;
}

} // namespace tapewalk::language
