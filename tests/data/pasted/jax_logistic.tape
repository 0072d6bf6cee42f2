import jax.numpy as jnp
from jax import grad, jit, vmap

def predict(params, inputs):
  return 0.5 * (jnp.tanh((jnp.dot(inputs, params['W']) + params['b']) / 2) + 1)

@jit
def nll(params):
  p = vmap(predict, in_axes=(None, 0))(params, inputs)
  return -jnp.sum(jnp.log(p * targets + (1 - p) * (1 - targets)))

inputs = jnp.array([[0.5, 1.1], [0.9, -1.1], [0.1, -1.3]])
targets = jnp.array([True, True, False])
grads = grad(nll)({'W': jnp.array([0.3, -0.2]), 'b': 0.1})
result = grads['W'] * grads['b']
# output result: 0.12834636554 0.233792626023
