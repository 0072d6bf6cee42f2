#include "engine/formats/python/python_forms.h"

#include <algorithm>

namespace tapewalk {

namespace {

// clang-format off
constexpr PythonForm pythonForms[] = {
    {"full", "tensor(np.full({shape}, {value}), \"{dtype}\")"},
    {"eye", "tensor(np.eye(*{shape}), \"{dtype}\")"},
    {"arange", "tensor({start} + {step} * np.arange(*{shape}), \"{dtype}\")"},
    {"linspace", "tensor(np.linspace({first}, {last}, *{shape}), \"{dtype}\")"},
    {"rand", "tensor(rand({shape}, seed={seed}), \"{dtype}\")"},
    {"randn", "tensor(randn({shape}, seed={seed}), \"{dtype}\")"},
    {"randint", "tensor({bound} * rand({shape}, seed={seed}), \"{dtype}\")"},
    {"dropout", "xp.where(tensor(np.resize(rand([{period}], seed={seed}), {shape}) >= {p}, \"bool\"), $0 / (1 - {p} or 1), 0)"},

    {"add", "#0 + #1"}, {"sub", "#0 - #1"}, {"mul", "#0 * #1"}, {"neg", "-$0"},
    {"div", "#0 / #1", "divide(#0, $1)"}, {"div/by a number", "#0 / #1"},
    {"pow", "power($*)"}, {"pow/by a number", "#0 ** #1"},
    {"pow/by zero", "xp.ones_like($0)"},
    {"floor_divide", "$0.detach() // $1.detach()", "$0 // $1"},
    {"remainder", "$0 % $1"},
    {"floor_divide/integers", "xp.where($1 == 0, 0, $0 // xp.where($1 == 0, 1, $1))"},
    {"remainder/integers", "$0 % xp.where($1 == 0, 1, $1)"},
    {"less", "#0 < #1"}, {"less_equal", "#0 <= #1"}, {"equal", "#0 == #1"},
    {"greater", "#0 > #1"}, {"greater_equal", "#0 >= #1"}, {"not_equal", "#0 != #1"},
    {"logical_and", "$0 & $1"}, {"logical_or", "$0 | $1"}, {"logical_not", "~$0"},
    {"cast", "$0.to(torch.{dtype})", "$0.astype(\"{dtype}\")"},
    {"abs", "torch.abs($0)", "$0 * jnp.sign($0)"},
    {"sign", "torch.sign($0.detach())", "jnp.sign($0)"},
    {"floor", "torch.floor($0.detach())", "jnp.floor($0)"},
    {"where", "xp.where($*)"},
    {"maximum", "xp.maximum($*)"}, {"minimum", "xp.minimum($*)"},
    {"clip", "clip($*)"},
    {"winners_share", "xp.where($0 < $1, 0, xp.where($0 == $1, $2 / 2, $2))"},

    {"sqrt", "xp.sqrt($0)"}, {"exp", "xp.exp($0)"}, {"expm1", "xp.expm1($0)"},
    {"log", "xp.log($0)"}, {"log1p", "xp.log1p($0)"}, {"sin", "xp.sin($0)"}, {"cos", "xp.cos($0)"},
    {"tan", "xp.tan($0)"}, {"atan", "xp.arctan($0)"}, {"tanh", "xp.tanh($0)"},
    {"rsqrt", "torch.rsqrt($0)", "jax.lax.rsqrt($0)"},
    {"erf", "torch.erf($0)", "jax.lax.erf($0)"},
    {"asin", "xp.arcsin($0)"}, {"acos", "xp.arccos($0)"}, {"atan2", "xp.arctan2($0, $1)"},
    {"sinh", "xp.sinh($0)"}, {"cosh", "xp.cosh($0)"}, {"asinh", "xp.arcsinh($0)"},
    {"acosh", "xp.arccosh($0)"}, {"atanh", "xp.arctanh($0)"}, {"round", "xp.round($0)"},
    {"erfc", "torch.erfc($0)", "jax.lax.erfc($0)"},
    {"erfinv", "torch.erfinv($0)", "jax.lax.erf_inv($0)"},
    {"lgamma", "torch.lgamma($0)", "jax.lax.lgamma($0)"},
    {"digamma", "torch.digamma($0)", "jax.lax.digamma($0)"},
    {"sigmoid", "torch.sigmoid($0)", "jax.nn.sigmoid($0)"},
    {"relu", "torch.relu($0)", "jax.nn.relu($0)"},
    {"leaky_relu", "xp.where($0 > 0, $0, $0 * #1)"},
    {"gelu", "F.gelu($0)", "jax.nn.gelu($0, approximate=False)"},
    {"gelu_tanh", "F.gelu($0, approximate=\"tanh\")", "jax.nn.gelu($0)"},
    {"silu", "F.silu($0)", "jax.nn.silu($0)"},
    {"softplus", "F.softplus($0, threshold=40)", "jax.nn.softplus($0)"},
    {"relu_slope", "xp.where($0 <= 0, 0, $1)"},
    {"gelu_slope", "pullback(F.gelu, $*)", "pullback(partial(jax.nn.gelu, approximate=False), $*)"},
    {"gelu_tanh_slope", "pullback(lambda _: F.gelu(_, approximate=\"tanh\"), $*)", "pullback(jax.nn.gelu, $*)"},
    {"silu_slope", "pullback(F.silu, $*)", "pullback(jax.nn.silu, $*)"},

    {"sum", "$0.sum({over})"}, {"mean", "$0.mean({over})"},
    {"max", "xp.amax($0, {over})"}, {"min", "xp.amin($0, {over})"},
    {"prod", "prod($0, {over})", "$0.prod({over})"},
    {"var", "$0.var({over}, correction=0)", "$0.var({over})"},
    {"norm", "torch.linalg.vector_norm($0, {over})", "norm($0, {over})"},
    {"argmax", "argmax($0, {over})"},
    {"logsumexp", "logsumexp($0, {over})", "jax.nn.logsumexp($0, {over})"},
    {"cumsum", "$0.cumsum({only axis})"},
    {"cumsum/reversed", "xp.flip(xp.flip($0, {axes}).cumsum({only axis}), {axes})"},
    {"mse", "(($0 - $1) ** 2).mean({over})"},
    {"softmax", "along(torch.softmax, $0, {axes})", "jax.nn.softmax($0, {axes})"},
    {"softmax/one axis", "torch.softmax($0, {only axis})", "jax.nn.softmax($0, {only axis})"},
    {"log_softmax", "along(torch.log_softmax, $0, {axes})", "jax.nn.log_softmax($0, {axes})"},
    {"log_softmax/one axis", "torch.log_softmax($0, {only axis})", "jax.nn.log_softmax($0, {only axis})"},
    {"softmax_slope", "$0 * ($1 - ($0 * $1).sum(axis={axes}, keepdims=True))"},
    {"cross_entropy", "-$0.log_softmax(-1).gather(-1, $1[..., None]).mean(axis=(*{labels}, -1))",
     "-jnp.take_along_axis(jax.nn.log_softmax($0), $1[..., None], -1).mean(axis=(*{labels}, -1))"},
    {"cross_entropy_slope", "$0.softmax(-1) - F.one_hot($1, $0.shape[-1])",
     "jax.nn.softmax($0) - jax.nn.one_hot($1, $0.shape[-1], dtype=\"{dtype}\")"},
    {"layer_norm", "normalize($0, {axes}, {eps})"},
    {"layer_norm/affine", "normalize($0, {axes}, {eps}) * #1 + #2"},
    {"batch_norm", "normalize($0, {axes}, {eps})"},
    {"batch_norm/affine", "normalize($0, {axes}, {eps}) * #1 + #2"},
    {"normalize_slope", "pullback(lambda _: normalize(_, {axes}, {eps}), $*)"},

    {"matmul", "$0 @ $1"}, {"outer", "xp.outer($*)"},
    {"identity", "$0"},
    {"stop_gradient", "$0.detach()", "jax.lax.stop_gradient($0)"},
    {"reshape", "$0.reshape({shape})"},
    {"transpose", "$0.permute({axes})", "$0.transpose({axes})"},
    {"broadcast_to", "xp.broadcast_to($0, {shape})"},
    {"concat", "xp.concatenate([$*], {axis})"}, {"stack", "xp.stack([$*], {axis})"},
    {"slice", "$0{part}"},
    {"unslice", "transposed(lambda _: _{part}, {shape}, $0)"},
    {"pad", "padded($0, {widths})", "jnp.pad($0, {widths})"},
    {"take", "take($*, axis={axis}, batch={batch_axes})"},
    {"scatter_add", "transposed(lambda _: take(_, $1, axis={axis}, batch={batch_axes}), {shape}, $0)"},
    {"one_hot", "F.one_hot($0, {classes}).to(torch.{dtype})", "jax.nn.one_hot($0, {classes}, dtype=\"{dtype}\")"},
    {"tril", "xp.tril($0, {diagonal})"},

    {"conv", "conv($*, {window}, groups={groups})"},
    {"conv_transpose", "transposed(lambda _: conv(_, $1, {window}, groups={groups}), {shape}, $0)"},
    {"conv_weights", "transposed(lambda _: conv($0, _, {window}, groups={groups}), {shape}, $1)"},
    {"max_pool", "max_pool($0, $0, {window})"},
    {"max_pool_pick", "max_pool($*, {window})"},
    {"max_pool_route", "transposed(lambda _: max_pool($0, _, {window}), {shape}, $1)"},
    {"avg_pool", "windows($0, 0, {window}).mean(0)"},
    {"avg_pool_spread", "transposed(lambda _: windows(_, 0, {window}).mean(0), {shape}, $0)"},
};
// clang-format on

} // namespace

const PythonForm* findPythonForm(std::string_view op) {
    const auto* form = std::ranges::find(pythonForms, op, &PythonForm::op);
    return form == std::end(pythonForms) ? nullptr : form;
}

} // namespace tapewalk
