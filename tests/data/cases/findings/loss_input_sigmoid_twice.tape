# finding: loss-input
x = randn([12, 5])
y = randn([12])
W = input(randn([5, 1]))
p = sigmoid(x @ W)[:, 0]  # here
loss = mean(softplus(p) - p * (y > 0))
