# finding: dead
x = randn([12, 5])
y = randn([12])
W = input(randn([5, 1]))
p = softmax(x @ W)  # here
loss = mse(p[:, 0], y)
