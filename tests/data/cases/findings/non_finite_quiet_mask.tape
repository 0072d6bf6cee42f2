# finding: none
z = input([1.0, 2.0, 3.0])
p = softmax(where(array([1, 1, 0]) > 0, z, -inf))
loss = p[0]
