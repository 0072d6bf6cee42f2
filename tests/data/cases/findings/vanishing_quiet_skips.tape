# finding: none
x = randn([12, 16])
h = x
for W in [input(randn([16, 16]) * 0.15) for i in range(12)]:
    h = h + sigmoid(h @ W)
loss = mse(h, x)
