# Reductions and the other ops along axes, with ties, zeros and no axes at all.
results = []
def add(f):
    for value in [randn([2, 3, 4]), floor(2 * rand([2, 3, 4]))]:
        y = flatten(f(input(value)))
        results.append(y * randn(y.shape))

for f in [sum, mean, max, min, prod, var, logsumexp, norm]:
    add(lambda x: f(x, axis=1))
    add(lambda x: f(x, axis=(0, 2), keepdims=True))
    add(lambda x: f(x[0, 0, 0]))
for f in [softmax, log_softmax]:
    add(lambda x: f(x, axis=1))
    add(lambda x: f(x, axis=(0, 2)))
add(lambda x: argmax(x, axis=(0, 2)) * x[0, :, 0])
add(lambda x: cumsum(x, axis=1))
add(lambda x: mse(x, x[::-1] * 2))
add(lambda x: layer_norm(x))
add(lambda x: layer_norm(x, input(randn([4])), input(randn([4])), eps=0.01))
add(lambda x: batch_norm(x, input(randn([3]))))
labels = randint(4, [2, 3])
add(lambda x: cross_entropy(x, labels))
add(lambda x: vmap(cross_entropy)(x, labels))
add(grad(lambda x: sum(sin(softmax(x) + layer_norm(x) + cumsum(x, axis=2))) + cross_entropy(x, labels)))
output(y=concat(results))
