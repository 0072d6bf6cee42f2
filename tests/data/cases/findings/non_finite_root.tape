# finding: non-finite
x = input([0.0, 1.0])
r = sqrt(x)  # here
loss = sum(r * x)
