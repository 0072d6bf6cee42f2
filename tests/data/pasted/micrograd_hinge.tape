from micrograd.engine import Value
data = [([1.0, 2.0], 1), ([-1.5, 0.5], -1), ([0.2, -0.3], 1)]
w = [Value(0.1), Value(-0.2)]
scores = list(map(lambda row: w[0]*row[0][0] + w[1]*row[0][1], data))
losses = [(1 + -yi*s).relu() for (_, yi), s in zip(data, scores)]
loss = sum(losses) * (1.0 / len(losses)) + 1e-2 * sum(p*p for p in w)
if loss.data > 0.5:
    loss = loss * 2
loss.backward()
w[0].grad
# output loss: 1.981
# gradient w.0: -1.796
# gradient w.1: -0.808
