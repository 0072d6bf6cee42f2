# Convolutions and pooling, and the ops that their derivatives are made of.
results = []
def add(f):
    y = flatten(f(input(floor(3 * randn([2, 2, 5, 6])))))
    results.append(y * randn(y.shape))

w = input(randn([4, 1, 2, 3]))
def convolve(x, w):
    return conv2d(x, w, stride=2, padding=1, dilation=(2, 1), groups=2)
def pool(x):
    return max_pool2d(x, 3, stride=2, padding=1) * avg_pool2d(x, 3, stride=2, padding=1)

add(lambda x: convolve(x, w))
add(lambda x: conv1d(x[0], input(randn([3, 5, 2])), input(randn([3]))))
add(lambda x: vmap(convolve)(stack([x, -x]), stack([w, w * w])))
add(pool)
add(grad(lambda x: sum(sin(convolve(x, w))) + sum(sin(pool(x)))))
add(lambda x: grad(lambda w: sum(sin(convolve(x, w))))(w))
add(lambda x: jvp(pool, (x,), (sin(x),))[1])
output(y=concat(results))
