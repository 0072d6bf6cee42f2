# finding: none
z = input([1.0, 2.0, 3.0])
top = stop_gradient(max(z))
loss = top + log(sum(exp(z - top)))
