# finding: none
x = randn([12, 5])
labels = randint(3, [12])
W1 = input(randn([5, 8]) * 0.4)
W2 = input(randn([8, 3]) * 0.4)
step = custom_function(sign).with_vjp(lambda x, y, d: d * (abs(x) < 1))
loss = cross_entropy(step(x @ W1) @ W2, labels)
