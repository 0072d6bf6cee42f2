# Each function of two numbers, on tensors and with a plain number on either side.
numbers = [-2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0, 3.0, 7.0]
row = array(numbers)
pairs = []
results = []
for f in [lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a * b, lambda a, b: a / b,
          lambda a, b: a // b, lambda a, b: a % b, lambda a, b: a ** b,
          maximum, minimum, leaky_relu,
          lambda a, b: clip(a, b, 1), lambda a, b: clip(a, -1, b), lambda a, b: clip(1, a, b),
          lambda a, b: where(a < b, a, b), lambda a, b: where(a <= b, a, 3),
          lambda a, b: where(a > b, 3, b), lambda a, b: where(a >= b, 1.5, 2.5),
          lambda a, b: (a == b) * a, lambda a, b: (a != b) * b]:
    pairs.append(f(input(row[:, None] + zeros([9, 9])), input(row + zeros([9, 9]))))
    for number in numbers:
        results.append(f(number, input(numbers)))
        results.append(f(input(numbers), number))
output(y=concat([concat(pairs), stack(results)]))
