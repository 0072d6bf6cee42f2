# finding: none
x = randn([12, 5])
y = randn([12])
W = input(randn([5, 1]))
loss = mse((x @ W)[:, 0], y) + sum(relu(abs(W) - 100))
