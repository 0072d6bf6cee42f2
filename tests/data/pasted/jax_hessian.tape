import jax
import jax.numpy as jnp

def rosen(x, a):
    return jnp.sum(a * (x[1:] - x[:-1]**2)**2 + (1 - x[:-1])**2)

def hvp(f, primals, tangents):
    return jax.jvp(jax.grad(f), primals, tangents)[1]

x = jnp.array([0.5, -1.0, 2.0])
dx, da = jax.grad(rosen, argnums=(0, 1))(x, 100.)
_, pull = jax.vjp(lambda t: jnp.cumsum(t) * t, x)
result = hvp(lambda t: rosen(t, 100.), (x,), (dx / da,)) + pull(jnp.ones_like(x))[0]
# output result: 56820.7317073 46085.1829268 38403.5
