# finding: dead
x = randn([12, 5])
y = randn([12])
W = input(randn([5, 1]))
e = exp(x @ W)
p = e / sum(e, axis=1, keepdims=True)  # here
loss = mse(p[:, 0], y)
