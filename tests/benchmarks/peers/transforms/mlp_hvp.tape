# A Hessian-vector product, which is not differentiated again.
precision("f32")
sizes = [32, 64, 64, 64, 10]
ps = [input(randn([sizes[i], sizes[i + 1]], seed=i) * 0.15) for i in range(4)]
xs, labels = randn([32, 32], seed=10), randint(10, [32], seed=11)

def loss(ps, h, y):
    for w in ps[:-1]:
        h = tanh(h @ w)
    return cross_entropy(h @ ps[-1], y)

v = [randn(p.shape, seed=50 + i) for i, p in enumerate(ps)]
hv = jvp(grad(lambda at: loss(at, xs, labels)), (ps,), (v,))[1]
output(*[stop_gradient(leaf) for leaf in hv])
