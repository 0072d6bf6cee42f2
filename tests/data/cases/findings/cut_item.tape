# finding: cut
x = randn([12, 5])
y = randn([12])
W = input(randn([5, 1]))
rate = input(0.5)
k = exp(rate).item()  # here
loss = mean((k * (x @ W)[:, 0] - y) ** 2)
