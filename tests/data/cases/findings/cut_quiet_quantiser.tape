# finding: none
x = randn([12, 5])
labels = randint(3, [12])
W1 = input(randn([5, 8]) * 0.4)
W2 = input(randn([8, 3]) * 0.4)
def quantise(x):
    scale = max(abs(x)) / 7
    return floor(x / scale) * scale
step = custom_function(quantise).with_vjp(lambda x, y, d: d)
loss = cross_entropy(step(x @ W1) @ W2, labels)
