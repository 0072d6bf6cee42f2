# finding: none
x = array([[2.0, 0.0], [3.0, 1.0]])
w = input([4.0, 1.0])
loss = mean(relu(1 - x @ w))
