# Per-example gradients, which are not differentiated again.
precision("f32")
sizes = [32, 64, 64, 64, 10]
ps = [input(randn([sizes[i], sizes[i + 1]], seed=i) * 0.15) for i in range(4)]
xs, labels = randn([32, 32], seed=10), randint(10, [32], seed=11)

def loss(ps, h, y):
    for w in ps[:-1]:
        h = tanh(h @ w)
    return cross_entropy(h @ ps[-1], y)

each = vmap(grad(loss), in_axes=(None, 0, 0))(ps, xs, labels)
output(*[stop_gradient(leaf) for leaf in each])
