sizes = [784, 512, 256, 10]
ws = [input(randn([sizes[i], sizes[i + 1]], seed=i) * 0.05) for i in range(3)]
bs = [input(zeros([n])) for n in sizes[1:]]
h = rand([128, 784], seed=7)
for i in range(2):
    h = relu(h @ ws[i] + bs[i])
output(cross_entropy(h @ ws[2] + bs[2], randint(10, [128], seed=8)))
