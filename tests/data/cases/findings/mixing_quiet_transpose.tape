# finding: none
x = randn([6, 4, 5])
labels = randint(3, [6])
U = input(randn([5, 8]) * 0.4)
W = input(randn([8, 8]) * 0.3)
V = input(randn([8, 3]))
h = zeros([6, 8])
steps = transpose(x, [1, 0, 2])
for step in steps:
    h = tanh(step @ U + h @ W)
loss = cross_entropy(h @ V, labels)
