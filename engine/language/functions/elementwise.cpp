#include "engine/language/functions/documents.h"
#include "engine/language/functions/groups.h"
#include "engine/language/runtime/operators.h"
#include "engine/ops/ops.h"

#include <numbers>

namespace tapewalk::language {
namespace {

Object applyTo(const Arguments& args, const Op& op, std::initializer_list<Object> operands) {
    return applyOp(args.context, op, {operands.begin(), operands.size()});
}

Object gaussianUnit(Arguments& args) {
    bool approximate = false;
    if (!args.has("approximate")) {
        approximate =
            args.follows(Library::Jax, "JAX approximates it by default, and PyTorch does not");
    } else if (const std::string* word = args["approximate"].text()) {
        if (*word != "tanh" && *word != "none")
            fail(R"(gelu: 'approximate' is True, False, "tanh" or "none", and not {})",
                 quotedText(*word));
        approximate = *word == "tanh";
    } else {
        approximate = args.flag("approximate");
    }
    return applyTo(args, approximate ? ops::geluTanh : ops::gelu, {args["x"]});
}

Object clipped(Arguments& args) {
    if (args.has("lo") && args.has("hi"))
        return applyOp(args.context, ops::clip, args.all());
    if (!args.has("lo") && !args.has("hi"))
        fail("clip needs a bound: clip(x, lo, hi)");
    // Not maximum or minimum, whose slope at the bound is a half.
    constexpr double infinity = std::numeric_limits<double>::infinity();
    return applyTo(args, ops::clip,
                   {args["x"], args.has("lo") ? args["lo"] : -infinity,
                    args.has("hi") ? args["hi"] : infinity});
}

Object logarithm(const Arguments& args, double logOfBase) {
    return applyTo(args, ops::div, {applyTo(args, ops::log, {args["x"]}), logOfBase});
}

Object asFloat(Arguments& args) {
    return args["x"].isNumber() ? Object(args.number("x")) : ops::toFloat(args.tensor("x"));
}

Object converted(Arguments& args) {
    const std::string* device = args["dtype"].text();
    if (device && (*device == "cpu" || device->starts_with("cuda")))
        return args["x"];
    return withDType(args.tensor("x"), args["dtype"]);
}

} // namespace

std::span<const Declaration> elementwiseFunctions() {
    using A = Arguments&;
    static constexpr Declaration declarations[] = {
        {"leaky_relu(x, slope=0.01)",
         {},
         [](A args) { return applyOp(args.context, ops::leakyRelu, args.all()); }},
        {"gelu(x, approximate=None)", {}, gaussianUnit},
        {"clip(x, lo=None, hi=None)", {}, clipped},
        {"where(condition, a, b)",
         {},
         [](A args) { return applyOp(args.context, ops::where, args.all()); }},
        {"square(x)", "x ** 2.",
         [](A args) { return applyTo(args, ops::pow, {args["x"], Index{2}}); }},
        {"reciprocal(x)", {}, [](A args) { return applyTo(args, ops::div, {1.0, args["x"]}); }},
        {"log2(x)", {}, [](A args) { return logarithm(args, std::numbers::ln2); }},
        {"log10(x)", {}, [](A args) { return logarithm(args, std::numbers::ln10); }},
        {"masked_fill(x, mask, value)",
         {},
         [](A args) {
             return applyTo(args, ops::where, {args["mask"], args["value"], args["x"]});
         }},
        {".where(x, condition, other)",
         {},
         [](A args) {
             return applyTo(args, ops::where, {args["condition"], args["x"], args["other"]});
         }},
        {"@data(x)",
         {},
         [](A args) { return applyOp(args.context, ops::stopGradient, args.all()); }},
        {"astype(x, dtype)", {}, converted},
        {".float(x)", {}, asFloat},
        {"float64(x)", {}, asFloat},
        {".long(x)", {}, [](A args) -> Object { return ops::cast(args.tensor("x"), DType::I64); }},
        {".bool(x)", {}, [](A args) -> Object { return ops::cast(args.tensor("x"), DType::Bool); }},
        {".clone(x)", {}, unchanged},
    };
    return declarations;
}

} // namespace tapewalk::language
