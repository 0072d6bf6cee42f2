# finding: none
x = randn([12, 5])
y = randn([12])
W = input(randn([5, 1]))
q = (x @ W)[:, 0]
loss = mse(q, y + 0.9 * stop_gradient(q[::-1]))
