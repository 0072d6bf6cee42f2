# finding: none
x = randn([12, 5])
labels = randint(3, [12])
W = input(zeros([5, 3]))
loss = cross_entropy(x @ W, labels)
