# finding: none
x = randn([12, 5])
labels = randint(3, [12])
W1 = input(randn([5, 8]) * 0.4)
W2 = input(randn([8, 3]) * 0.4)
h = x @ W1
q = h + stop_gradient(floor(h) - h)
loss = cross_entropy(q @ W2, labels)
