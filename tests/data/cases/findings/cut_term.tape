# finding: cut
x = randn([12, 5])
y = randn([12])
W = input(randn([5, 1]))
size = stop_gradient(sum(W ** 2))  # here
loss = mse((x @ W)[:, 0], y) + 0.1 * size
