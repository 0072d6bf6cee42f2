# finding: dead
x = randn([12, 5])
labels = randint(3, [12])
W1 = input(randn([5, 8]) * 0.4)
W2 = input(randn([8, 3]) * 0.4)
h = relu(x @ W1 - 20)  # here
loss = cross_entropy(h @ W2, labels)
