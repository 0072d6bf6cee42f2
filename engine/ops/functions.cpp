// Smooth functions of one number. Where a slope can be written with the result, it is, so that the
// operand need not outlive the forward pass.

#include "engine/ops/elementwise_rules.h"

#include <numbers>

namespace tapewalk::ops {
namespace {

bool overflowsExp(const Breakdown& at) {
    return at[0] > (at.operands[0].dtype() == DType::F32 ? 88.7 : 709.7);
}

} // namespace

constinit const Op sqrt = elementwise({
    .name = "sqrt",
    .help = "The square root.",
    .arity = 1,
    .notation = {"√($0)", "\\sqrt{$0}", "√"},
    .kernel = onFloats<2>([](auto x) { return std::sqrt(x); }),
    .jvp = [](const Call& call, std::size_t, Value dx) { return dx / (2 * call.result()); },
    .cost = {.perElement = 4},
    .remedy = [](const Breakdown& at) -> std::string_view {
        if (at[0] < 0)
            return "The root of a negative number is NaN. Guard the operand itself, as in "
                   "sqrt(where(x > 0, x, 1)).";
        if (at[0] == 0)
            return "The slope of the root at 0 is infinite. Keep the operand positive, as in "
                   "sqrt(x + 1e-12).";
        return {};
    },
});

constinit const Op rsqrt = elementwise({
    .name = "rsqrt",
    .help = "One over the square root.",
    .arity = 1,
    .kernel = onFloats<4>([](auto x) { return 1 / std::sqrt(x); }),
    .jvp = [](const Call& call, std::size_t,
              Value dx) { return dx * (-0.5 * pow(call.result(), 3.0)); },
    .cost = {.perElement = 5},
    .remedy = [](const Breakdown& at) -> std::string_view {
        if (at[0] <= 0)
            return "Keep the operand positive, as in rsqrt(maximum(x, 1e-12)).";
        return {};
    },
});

constinit const Op exp = elementwise({
    .name = "exp",
    .help = "e to the power of x.",
    .arity = 1,
    .notation = {"exp($0)", "\\exp($0)"},
    .kernel = onFloats<6>([](auto x) { return std::exp(x); }),
    .jvp = [](const Call& call, std::size_t, Value dx) { return dx * call.result(); },
    .cost = {.perElement = 8},
    .remedy = [](const Breakdown& at) -> std::string_view {
        if (overflowsExp(at))
            return "exp overflows above about 88 in f32 and 709 in f64. Subtract the greatest "
                   "element first, or use softplus, softmax or logsumexp.";
        return {};
    },
});

constinit const Op expm1 = elementwise({
    .name = "expm1",
    .help = "exp(x) − 1, accurate for small x.",
    .arity = 1,
    .kernel = onFloats<8>([](auto x) { return std::expm1(x); }),
    .jvp = [](const Call& call, std::size_t, Value dx) { return dx * (call.result() + 1); },
    .cost = {.perElement = 8},
    .remedy = [](const Breakdown& at) -> std::string_view {
        if (overflowsExp(at))
            return "expm1 overflows above about 88 in f32 and 709 in f64.";
        return {};
    },
});

constinit const Op log = elementwise({
    .name = "log",
    .help = "The natural logarithm.",
    .arity = 1,
    .notation = {"log($0)", "\\log($0)"},
    .kernel = onFloats<6>([](auto x) { return std::log(x); }),
    .jvp = [](const Call& call, std::size_t, Value dx) { return dx / call[0]; },
    .cost = {.perElement = 8},
    .remedy = [](const Breakdown& at) -> std::string_view {
        if (at[0] <= 0)
            return "The logarithm needs a positive operand. Guard the operand itself, as in "
                   "log(where(x > 0, x, 1)). For the logarithm of a softmax, use log_softmax.";
        return {};
    },
});

constinit const Op log1p = elementwise({
    .name = "log1p",
    .help = "log(1 + x), accurate for small x.",
    .arity = 1,
    .kernel = onFloats<8>([](auto x) { return std::log1p(x); }),
    .jvp = [](const Call& call, std::size_t, Value dx) { return dx / (1 + call[0]); },
    .cost = {.perElement = 8},
    .remedy = [](const Breakdown& at) -> std::string_view {
        if (at[0] <= -1)
            return "Keep the operand above −1.";
        return {};
    },
});

constinit const Op sin = elementwise({
    .name = "sin",
    .help = "The sine, of radians.",
    .arity = 1,
    .notation = {"sin($0)", "\\sin($0)"},
    .kernel = onFloats<6>([](auto x) { return std::sin(x); }),
    .jvp = [](const Call& call, std::size_t, Value dx) { return dx * cos(call[0]); },
    .cost = {.perElement = 8},
});

constinit const Op cos = elementwise({
    .name = "cos",
    .help = "The cosine, of radians.",
    .arity = 1,
    .notation = {"cos($0)", "\\cos($0)"},
    .kernel = onFloats<6>([](auto x) { return std::cos(x); }),
    .jvp = [](const Call& call, std::size_t, Value dx) { return dx * -sin(call[0]); },
    .cost = {.perElement = 8},
});

constinit const Op tan = elementwise({
    .name = "tan",
    .help = "The tangent, of radians.",
    .arity = 1,
    .notation = {"tan($0)", "\\tan($0)"},
    .kernel = onFloats<8>([](auto x) { return std::tan(x); }),
    .jvp = [](const Call& call, std::size_t,
              Value dx) { return dx * (1 + pow(call.result(), 2.0)); },
    .cost = {.perElement = 8},
});

constinit const Op atan = elementwise({
    .name = "atan",
    .help = "The angle, in radians, whose tangent is x.",
    .arity = 1,
    .notation = {"atan($0)", "\\arctan($0)"},
    .kernel = onFloats<8>([](auto x) { return std::atan(x); }),
    .jvp = [](const Call& call, std::size_t, Value dx) { return dx / (1 + pow(call[0], 2.0)); },
    .cost = {.perElement = 8},
});

constinit const Op tanh = elementwise({
    .name = "tanh",
    .help = "The hyperbolic tangent, which squashes x to between −1 and 1.",
    .arity = 1,
    .notation = {"tanh($0)", "\\tanh($0)"},
    .kernel = onFloats<8>([](auto x) { return std::tanh(x); }),
    .jvp = [](const Call& call, std::size_t,
              Value dx) { return dx * (1 - pow(call.result(), 2.0)); },
    .cost = {.perElement = 8},
});

constinit const Op erf = elementwise({
    .name = "erf",
    .help = "The error function.",
    .arity = 1,
    .kernel = onFloats<8>([](auto x) { return std::erf(x); }),
    .jvp = [](const Call& call, std::size_t,
              Value dx) { return dx * (2 * std::numbers::inv_sqrtpi * exp(-pow(call[0], 2.0))); },
    .cost = {.perElement = 8},
});

Family functionOps() {
    return {&sqrt, &rsqrt, &exp, &expm1, &log, &log1p, &sin, &cos, &tan, &atan, &tanh, &erf};
}

} // namespace tapewalk::ops
