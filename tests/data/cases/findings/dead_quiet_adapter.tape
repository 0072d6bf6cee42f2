# finding: none
x = randn([12, 5])
labels = randint(3, [12])
A = input(randn([5, 2]))
B = input(zeros([2, 3]))
loss = cross_entropy(x @ randn([5, 3]) + x @ A @ B, labels)
