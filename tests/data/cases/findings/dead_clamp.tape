# finding: dead
x = randn([12, 5])
y = randn([12])
W = input(randn([5, 1]))
p = clip((x @ W)[:, 0] + 50, 0, 1)  # here
loss = mse(p, y)
