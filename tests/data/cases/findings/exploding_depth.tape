# finding: exploding
x = randn([12, 16])
h = x
for W in [input(randn([16, 16]) * 1.5) for i in range(12)]:
    h = relu(h @ W)  # here
loss = mse(h, x)
