from micrograd.engine import Value

# inputs and weights
x1 = Value(2.0); x2 = Value(-0.5)
w1 = Value(0.7); w2 = Value(1.5)
b = Value(0.25)
n = sum((w*x for w, x in zip([w1, w2], [x1, x2])), b)
o = n.relu()
o += o * (n + 1)**2
o += 10.0 / (1 - n * 3)
print(f'{o.data:.4f}')
o.backward()
print(f"do/dw1 = {w1.grad:.4f}")
# output o: -1.73335294118
# gradient x1: 12.8874359862
# gradient x2: 27.6159342561
# gradient w1: 36.8212456747
# gradient w2: -9.20531141869
# gradient b: 18.4106228374
