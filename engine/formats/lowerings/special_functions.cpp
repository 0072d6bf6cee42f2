#include "engine/formats/lowerings/special_functions.h"

#include "engine/ops/elementwise_rules.h"

#include <unsupported/Eigen/SpecialFunctions>

#include <cmath>
#include <numbers>

namespace tapewalk::lowerings {

using ops::elementwise;
using ops::onFloats;

namespace {

constexpr double erfSlopeAtZero = 2 * std::numbers::inv_sqrtpi;

Value squareOf(Value x) {
    return ops::pow(x, 2.0);
}

} // namespace

constinit const Op asin = elementwise({
    .name = "asin",
    .notation = {"asin($0)", "\\arcsin($0)"},
    .kernel = onFloats<8>([](auto x) { return std::asin(x); }),
    .jvp = [](const Call& call, std::size_t,
              Value dx) { return dx * ops::rsqrt(1.0 - squareOf(call[0])); },
    .cost = {.perElement = 8},
});

constinit const Op acos = elementwise({
    .name = "acos",
    .notation = {"acos($0)", "\\arccos($0)"},
    .kernel = onFloats<8>([](auto x) { return std::acos(x); }),
    .jvp = [](const Call& call, std::size_t,
              Value dx) { return dx * -ops::rsqrt(1.0 - squareOf(call[0])); },
    .cost = {.perElement = 8},
});

constinit const Op atan2 = elementwise({
    .name = "atan2",
    .kernel = onFloats<8>([](auto y, auto x) { return std::atan2(y, x); }),
    .jvp =
        [](const Call& call, std::size_t operand, Value d) {
            const Value ySquared = squareOf(call[0]);
            const Value radiusSquared = ySquared + squareOf(call[1]);
            return d * ((operand == 0 ? call[1] : -call[0]) / radiusSquared);
        },
    .cost = {.perElement = 8},
});

constinit const Op sinh = elementwise({
    .name = "sinh",
    .notation = {"sinh($0)", "\\sinh($0)"},
    .kernel = onFloats<8>([](auto x) { return std::sinh(x); }),
    .jvp = [](const Call& call, std::size_t, Value dx) { return dx * cosh(call[0]); },
    .cost = {.perElement = 8},
});

constinit const Op cosh = elementwise({
    .name = "cosh",
    .notation = {"cosh($0)", "\\cosh($0)"},
    .kernel = onFloats<8>([](auto x) { return std::cosh(x); }),
    .jvp = [](const Call& call, std::size_t, Value dx) { return dx * sinh(call[0]); },
    .cost = {.perElement = 8},
});

constinit const Op asinh = elementwise({
    .name = "asinh",
    .kernel = onFloats<8>([](auto x) { return std::asinh(x); }),
    .jvp = [](const Call& call, std::size_t,
              Value dx) { return dx * ops::rsqrt(squareOf(call[0]) + 1.0); },
    .cost = {.perElement = 8},
});

constinit const Op acosh = elementwise({
    .name = "acosh",
    .kernel = onFloats<8>([](auto x) { return std::acosh(x); }),
    .jvp = [](const Call& call, std::size_t,
              Value dx) { return dx * ops::rsqrt(squareOf(call[0]) - 1.0); },
    .cost = {.perElement = 8},
});

constinit const Op atanh = elementwise({
    .name = "atanh",
    .kernel = onFloats<8>([](auto x) { return std::atanh(x); }),
    .jvp = [](const Call& call, std::size_t, Value dx) { return dx / (1.0 - squareOf(call[0])); },
    .cost = {.perElement = 8},
});

constinit const Op cbrt = elementwise({
    .name = "cbrt",
    .notation = {"cbrt($0)", "\\sqrt[3]{$0}"},
    .kernel = onFloats<8>([](auto x) { return std::cbrt(x); }),
    .jvp = [](const Call& call, std::size_t,
              Value dx) { return dx / (3.0 * squareOf(call.result())); },
    .cost = {.perElement = 8},
});

constinit const Op erfc = elementwise({
    .name = "erfc",
    .kernel = onFloats<8>([](auto x) { return std::erfc(x); }),
    .jvp = [](const Call& call, std::size_t,
              Value dx) { return dx * (-erfSlopeAtZero * ops::exp(-squareOf(call[0]))); },
    .cost = {.perElement = 8},
});

constinit const Op erfinv = elementwise({
    .name = "erfinv",
    .kernel = onFloats<32>([]<typename T>(T x) {
        return static_cast<T>(Eigen::numext::ndtri((1.0 + x) / 2) / std::numbers::sqrt2);
    }),
    .jvp = [](const Call& call, std::size_t,
              Value dx) { return dx * (ops::exp(squareOf(call.result())) / erfSlopeAtZero); },
    .cost = {.perElement = 32},
});

constinit const Op lgamma = elementwise({
    .name = "lgamma",
    .kernel = onFloats<32>([](auto x) { return Eigen::numext::lgamma(x); }),
    .jvp = [](const Call& call, std::size_t, Value dx) { return dx * digamma(call[0]); },
    .cost = {.perElement = 32},
});

constinit const Op digamma = elementwise({
    .name = "digamma",
    .kernel = onFloats<32>([](auto x) { return Eigen::numext::digamma(x); }),
    .jvp = [](const Call& call, std::size_t, Value dx) { return dx * polygamma(1.0, call[0]); },
    .cost = {.perElement = 32},
});

constinit const Op polygamma = elementwise({
    .name = "polygamma",
    .kernel = onFloats<32>([](auto order, auto x) { return Eigen::numext::polygamma(order, x); }),
    .jvp = [](const Call& call, std::size_t operand,
              Value dx) { return operand == 0 ? Value() : dx * polygamma(call[0] + 1.0, call[1]); },
    .cost = {.perElement = 32},
});

constinit const Op roundToEven = elementwise({
    .name = "round",
    .kernel = onFloats([](auto x) { return std::nearbyint(x); }),
});

constinit const Op roundOutwards = elementwise({
    .name = "round_outwards",
    .kernel = onFloats([](auto x) { return std::round(x); }),
});

} // namespace tapewalk::lowerings
