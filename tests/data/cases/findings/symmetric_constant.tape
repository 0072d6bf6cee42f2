# finding: symmetric
x = randn([12, 5])
labels = randint(3, [12])
W1 = input(ones([5, 8]) * 0.1)  # here
W2 = input(ones([8, 3]) * array([0.1, 0.2, 0.3]))
loss = cross_entropy(tanh(x @ W1) @ W2, labels)
