# Integers and masks, with plain numbers on either side, and dividing by zero.
n = array([-7, -2, -1, 0, 1, 2, 7])
x = input(linspace(-1, 1, 7))
results = []
for f in [lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a * b, lambda a, b: a // b,
          lambda a, b: a % b, maximum, minimum, lambda a, b: clip(a, b, 2)]:
    results.append(f(n, n[::-1]) * x)
    for number in [-2, 0, 3, 0.5]:
        results.append(f(number, n) * x)
        results.append(f(n, number) * x)
low, odd = n < 1, n % 2 == 1
for mask in [logical_and(low, odd), logical_or(low, odd), logical_not(low), logical_and(True, odd)]:
    results.append(mask * x)
results.append((abs(n) + sign(n) - n) * x)
output(y=stack(results), whole=-n // 2, mask=where(low, odd, low), best=argmax(x))
