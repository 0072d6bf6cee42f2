# finding: cut
x = randn([12, 5])
y = randn([12])
W = input(randn([5, 1]))
guess = (x @ W)[:, 0] > 0  # here
loss = mean((guess - y) ** 2)
