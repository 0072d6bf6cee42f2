# finding: none
x = randn([12, 5])
y = randn([12])
W = input(randn([5, 1]))
s = x @ W
loss = mean((y[:, None] > y) * softplus(s.T - s))
