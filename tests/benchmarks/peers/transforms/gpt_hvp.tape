# A Hessian-vector product, which is not differentiated again.
precision("f32")
T, D, H, V = 16, 32, 4, 64
shapes = [[V, D]] + [[D, 3 * D], [D, D], [D, 4 * D], [4 * D, D]] * 4
ps = [input(randn(shape, seed=i) * 0.02) for i, shape in enumerate(shapes)]
xs, labels = randint(V, [2, T], seed=100), randint(V, [2, T], seed=101)
causal = tril(ones([T, T])) > 0

def heads(t):
    return transpose(reshape(t, [-1, T, H, D // H]), [0, 2, 1, 3])

def loss(ps, tokens, y):
    x = ps[0][tokens]
    for i in range(1, len(ps), 4):
        q, k, v = [heads(t) for t in split(layer_norm(x) @ ps[i], 3, axis=-1)]
        mixed = softmax(where(causal, q @ transpose(k, [0, 1, 3, 2]) / (D // H) ** 0.5, -inf)) @ v
        x = x + reshape(transpose(mixed, [0, 2, 1, 3]), x.shape) @ ps[i + 1]
        x = x + gelu(layer_norm(x) @ ps[i + 2]) @ ps[i + 3]
    return cross_entropy(layer_norm(x) @ ps[0].T, y)

v = [randn(p.shape, seed=50 + i) for i, p in enumerate(ps)]
hv = jvp(grad(lambda at: loss(at, xs, labels)), (ps,), (v,))[1]
output(*[stop_gradient(leaf) for leaf in hv])
