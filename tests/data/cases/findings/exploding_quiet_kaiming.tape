# finding: none
x = randn([12, 16])
h = x
for W in [input(randn([16, 16]) * 0.35) for i in range(12)]:
    h = relu(h @ W)
loss = mse(h, x)
