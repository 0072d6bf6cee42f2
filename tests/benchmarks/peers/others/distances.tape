points = input(randn([300, 3], seed=1))
d = points[:, None, :] - points[None, :, :]
output(sum(1 / sqrt(sum(d * d, axis=2) + 0.1)))
