# A custom rule takes part, so the script holds the backward pass too.
steep = custom_function(lambda x: x * x).with_vjp(lambda x, y, ct: ct * 7.5)
x = input([0.0, 0.5, -2.0])
b = input([2.0, 3.0, -4.0])
unused = input(1.0)
output(y=sum(steep(x) * (7 % b) + x ** 0 + 2 ** x + maximum(0, x) + clip(x, 0, 1)))
