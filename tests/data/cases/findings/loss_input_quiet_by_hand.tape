# finding: none
x = randn([12, 5])
labels = randint(3, [12])
W1 = input(randn([5, 8]) * 0.4)
W2 = input(randn([8, 3]) * 0.4)
z = tanh(x @ W1) @ W2
loss = mean(logsumexp(z, axis=1) - sum(one_hot(labels, 3) * z, axis=1))
