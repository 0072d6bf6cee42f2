precision("f32")
q, k, v = [input(randn([4, 512, 64], seed=i)) for i in range(3)]
output(mean((softmax(q @ transpose(k, [0, 2, 1]) / 8) @ v) ** 2))
