# Constants, products, and the ops that move elements about.
results = []
def add(f):
    y = flatten(f(input(randn([2, 3, 4]))))
    results.append(y * randn(y.shape))

picks = array([2, -1, 0, 2])
add(lambda x: x + full([4], 2.5) + eye(3, 4) + arange(1, 3, 0.5) + linspace(-1, 2, 4) + rand([4]))
add(lambda x: x * one_hot(randint(4, [3]), 4))
add(lambda x: dropout(x, 0.4))
add(lambda x: dropout(x, 0))
add(lambda x: dropout(x, 1))
add(vmap(lambda x: dropout(x, 0.5)))
add(lambda x: x @ transpose(x, [0, 2, 1]))
add(lambda x: x[0] @ x[1, 0])
add(lambda x: outer(x[0, 0], x[1, :, 0]))
add(lambda x: broadcast_to(reshape(x, [6, 1, 4]), [2, 6, 2, 4]))
add(lambda x: concat([x, x[:, :1]], axis=1))
add(lambda x: stack([x[0, 0, 0], 2.0]))
add(lambda x: x[1, ::-1, 3:0:-2])
add(lambda x: x[:, 2:2])
add(lambda x: pad(x, [[0, 1], [2, 0], [1, 1]]))
add(lambda x: tril(x, -1))
add(lambda x: x[:, picks])
add(lambda x: x[:, picks, picks])
add(lambda x: vmap(lambda row, i: row[i])(x, array([2, 0])))
add(grad(lambda x: sum(sin(x[:, picks])) + sum(sin(x[0, ::2]))))
# Too many elements for a list, and a count of bytes that Base64 has to pad.
add(lambda x: x[0, 0, 0] * input(cumsum(cumsum(sin(cos(exp(tanh(sin(cos(sin(rand([401])))))))), axis=0), axis=0)))
same = input(2.0)
again = same
output(y=concat(results), same=same, again=again)
