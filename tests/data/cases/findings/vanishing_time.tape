# finding: vanishing
W = input(randn([8, 8]) * 0.1)
h = zeros([4, 8])
loss = 0
for x in randn([40, 4, 8]):
    h = tanh(h @ W + x)  # here
loss = mean(h ** 2)
