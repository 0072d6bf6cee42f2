// Random numbers that are a function of seed and position alone, so that they are the same on every
// machine and in every replay. docs/language.md gives the formulas, which must never change.

#include "engine/graph/hash.h"
#include "engine/ops/generators.h"
#include "engine/tensor/number_text.h"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

namespace tapewalk::ops {
namespace {

/// In (0, 1).
inline double draw(Index seed, Index position) {
    const auto counter = (static_cast<std::uint64_t>(seed) << 32) + position + 1;
    return (static_cast<double>(static_cast<Index>(splitMix(counter * goldenGamma) >> 12)) + 0.5) *
           0x1p-52;
}

std::string seedOf(const ComputeNode& node) {
    return fmt::format("seed {}", attribute<Index>(node, "seed"));
}

NamedAttributes namedSeed(const Attributes& attributes) {
    return {{"seed", generatorInteger(attributes)}};
}

constinit const Op uniformDraws{
    .name = "rand",
    .shape = generatedType,
    .kernel = generator([](Index i, Index, Index seed, double) { return draw(seed, i); }),
    .named = namedSeed,
    .details = seedOf,
};

constinit const Op normalDraws{
    .name = "randn",
    .shape = generatedType,
    .kernel = generator([](Index i, Index, Index seed, double) {
        return std::sqrt(-2 * std::log(draw(seed, 2 * i))) *
               std::cos(2 * std::numbers::pi * draw(seed, 2 * i + 1));
    }),
    .named = namedSeed,
    .details = seedOf,
};

constinit const Op integerDraws{
    .name = "randint",
    .shape = generatedType,
    .kernel = generator(
        [](Index i, Index, Index seed, double bound) { return std::floor(bound * draw(seed, i)); }),
    .named =
        [](const Attributes& a) {
            return NamedAttributes{{"bound", a.real}, {"seed", generatorInteger(a)}};
        },
    .details = seedOf,
};

Kernel dropoutKernel(const KernelRequest& request) {
    const Index size = request.result.size(), period = request.attributes.ints[0];
    const Index seed = request.attributes.ints[1];
    const double p = request.attributes.real;
    return withDenseOperands(request, visitFloat(request.result.dtype, [&]<typename T>(T) {
                                 return makeKernel([=](const Buffers& io) {
                                     const auto kept = static_cast<T>(1 - p);
                                     for (Index first = 0; first < size; first += period) {
                                         const T* x = io.in<T>(0) + first;
                                         T* y = io.out<T>() + first;
                                         parallelFor(period, 4, [=](Index begin, Index end) {
#pragma omp simd
                                             for (Index i = begin; i < end; ++i) {
                                                 const T scaled = x[i] / kept;
                                                 y[i] = draw(seed, i) >= p ? scaled : 0;
                                             }
                                         });
                                     }
                                 });
                             }));
}

/// Attributes: the size of the mask, which repeats across a batch, and the seed; the probability.
constinit const Op dropOut{
    .name = "dropout",
    .shape = sameAsOperand,
    .kernel = dropoutKernel,
    .transpose = reapply,
    .batch = batchAligned,
    .cost = {.perElement = 4},
    .named =
        [](const Attributes& a) {
            return NamedAttributes{{"p", a.real}, {"seed", a.ints[1]}, {"period", a.ints[0]}};
        },
    .details =
        [](const ComputeNode& node) {
            return fmt::format("p {}, {}", formatNumber(node.attributes.real), seedOf(node));
        },
};

} // namespace

Value rand(GraphBuilder& builder, const Shape& shape, Index seed) {
    return generate(builder, uniformDraws, {builder.floatType(), shape}, seed);
}

Value randn(GraphBuilder& builder, const Shape& shape, Index seed) {
    return generate(builder, normalDraws, {builder.floatType(), shape}, seed);
}

Value randint(GraphBuilder& builder, Index bound, const Shape& shape, Index seed) {
    if (bound < 1)
        throw Error(fmt::format("randint: the bound is {}, and must be at least 1", bound));
    return generate(builder, integerDraws, {DType::I64, shape}, seed, static_cast<double>(bound));
}

Value dropout(Value x, double probability, Index seed) {
    if (std::isnan(probability) || probability < 0 || probability > 1)
        throw Error(fmt::format("dropout: the probability is {}, and must be from 0 to 1",
                                formatNumber(probability)));
    return emit(dropOut, {toFloat(x)}, {{x.size(), seed}, probability});
}

Family randomOps() {
    return {&uniformDraws, &normalDraws, &integerDraws, &dropOut};
}

} // namespace tapewalk::ops
