# finding: broadcast
x = randn([12, 5])
y = randn([12])
W = input(randn([5, 1]))
error = x @ W - y  # here
loss = mean(error ** 2)
