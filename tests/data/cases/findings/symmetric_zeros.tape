# finding: symmetric
x = randn([12, 5])
labels = randint(3, [12])
W1 = input(zeros([5, 8]))  # here
W2 = input(zeros([8, 3]))
loss = cross_entropy(relu(x @ W1) @ W2, labels)
