from functools import partial
import jax
import jax.numpy as jnp

def loss_fn(params, x, scale=1.0):
    *hidden, last = params
    for w, b in hidden:
        x = jax.nn.gelu(x @ w + b)
    y = x @ last[0] + last[1]
    return scale * jnp.var(y), {"mean": y.mean()}

params = [(jnp.eye(2) * 0.5, jnp.ones(2)), (jnp.ones((2, 1)), jnp.zeros(1))]
x = jnp.arange(6.0).reshape((3, 2))
step = jax.value_and_grad(partial(loss_fn, scale=2.0), has_aux=True)
for _ in range(3):
    (value, aux), g = step(params, x)
    params = jax.tree.map(lambda p, d: p - 0.01 * d, params, g)
result = value + aux["mean"]
# output result: 2.8776618353
