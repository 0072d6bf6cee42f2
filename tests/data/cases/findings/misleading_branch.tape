# finding: misleading
x = input(0.0)
if x == 0:  # here
    y = 0 * x
else:
    y = sin(x)
output(y)
