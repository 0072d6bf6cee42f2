# finding: none
x = randn([12, 5])
labels = randint(3, [12])
W1 = input(zeros([5, 8]))
W2 = input(randn([8, 3]))
loss = cross_entropy(tanh(x @ W1) @ W2, labels)
