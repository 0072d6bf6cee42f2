precision("f32")
V, D = 20000, 64
table = input(randn([V, D], seed=1) * 0.1)
h = mean(table[randint(V, [64, 8], seed=2)], axis=1)
output(cross_entropy(h @ table.T, randint(V, [64], seed=3)))
