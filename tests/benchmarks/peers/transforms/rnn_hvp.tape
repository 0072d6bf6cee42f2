# A Hessian-vector product, which is not differentiated again.
precision("f32")
ps = [input(randn([32, 32], seed=1) * 0.15), input(randn([8, 32], seed=2))]
xs, labels = randn([8, 60, 8], seed=3), randint(32, [8], seed=4)

def loss(ps, x, y):
    h = tanh(x[..., 0, :] @ ps[1])
    for t in range(1, 60):
        h = tanh(h @ ps[0] + x[..., t, :] @ ps[1])
    return cross_entropy(h, y)

v = [randn(p.shape, seed=50 + i) for i, p in enumerate(ps)]
hv = jvp(grad(lambda at: loss(at, xs, labels)), (ps,), (v,))[1]
output(*[stop_gradient(leaf) for leaf in hv])
