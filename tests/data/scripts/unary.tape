# Each function of one number, at kinks, poles and the edges of its domain.
results = []
for f in [abs, sign, floor, sqrt, rsqrt, square, exp, expm1, log, log1p, sin, cos, tan, atan, tanh,
          erf, sigmoid, relu, gelu, silu, softplus, stop_gradient, leaky_relu,
          lambda x: -x,
          lambda x: gelu(x, approximate="tanh"),
          lambda x: floor(sqrt(abs(x))) + sign(sqrt(abs(x))) + sqrt(abs(x)) ** 0,
          lambda x: grad(lambda t: sum(relu(t) * t + gelu(t) + silu(t) + maximum(t * t, 1)))(x),
          lambda x: grad(lambda t: sum(gelu(t, approximate="tanh")))(x)]:
    results.append(f(input([-50.0, -2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0, 50.0])))
output(y=stack(results))
