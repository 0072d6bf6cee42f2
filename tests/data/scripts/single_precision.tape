# Plain numbers must not widen single precision: 1e-10 is lost beside 1.
precision("f32")
x = input([0.5, 1.0, 2.0])
lost = ((1e-10 + x) - x) * 1e10
output(y=sum(lost + 7 % x + 2 ** x + 1 / x + where(x > 1, 0.1, x) + dropout(x, 0.5) + softmax(x)))
