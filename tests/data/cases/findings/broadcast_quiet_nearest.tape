# finding: none
x = randn([12, 5])
y = randn([12])
W = input(randn([5, 1]))
loss = mean(min((x @ W - y) ** 2, axis=1))
