# finding: none
x = randn([12, 5])
labels = randint(3, [12])
W1 = input(randn([5, 8]) * 0.4)
W2 = input(randn([8, 3]) * 0.4)
h = x @ W1
h = (h - mean(h, axis=0)) / sqrt(var(h, axis=0) + 1e-5)
loss = cross_entropy(relu(h) @ W2, labels)
