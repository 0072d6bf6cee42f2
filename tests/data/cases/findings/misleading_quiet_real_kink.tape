# finding: none
x = input(0.0)
y = x if x > 0 else 0 * x
