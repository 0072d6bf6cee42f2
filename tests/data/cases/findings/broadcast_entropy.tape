# finding: broadcast
x = randn([12, 5])
y = randn([12])
W = input(randn([5, 1]))
p = sigmoid(x @ W)
t = where(y > 0, 1.0, 0.0)
loss = -mean(t * log(p) + (1 - t) * log(1 - p))  # here
