precision("f32")
B, T, D, H = 32, 40, 64, 128
w = input(randn([D, 4 * H], seed=1) * 0.1)
u = input(randn([H, 4 * H], seed=2) * 0.1)
b = input(zeros([4 * H]))
xs = randn([T, B, D], seed=3)
h, c = zeros([B, H]), zeros([B, H])
for t in range(T):
    i, f, g, o = split(xs[t] @ w + h @ u + b, 4, axis=-1)
    c = sigmoid(f) * c + sigmoid(i) * tanh(g)
    h = sigmoid(o) * tanh(c)
output(mean(h * h))
