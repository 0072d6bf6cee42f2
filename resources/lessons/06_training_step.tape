# A tiny network learns, one step downhill at a time.
# The numbers are from Matt Mazur's worked example; the biases stay fixed.
x = array([0.05, 0.10])
target = array([0.01, 0.99])
W1 = input([[0.15, 0.20],
            [0.25, 0.30]])
W2 = input([[0.40, 0.45],
            [0.50, 0.55]])
hidden = sigmoid(W1 @ x + 0.35)
guess = sigmoid(W2 @ hidden + 0.60)
miss = guess - target
loss = sum(miss ** 2) / 2
output(loss)

#: title A training step
#: panels source descent
#: note start: Two inputs, two hidden neurons, two outputs. Training means changing the weights W1 and
#:   W2 until the guess is near the target.
#: note forward hidden: Each neuron weighs its inputs, adds a bias, and squashes the sum.
#: ask value miss: The first guess is 0.751, and its target is 0.01. By how much does it miss?
#: note forward loss: The loss puts all that is wrong into one number, 0.298. Smaller is better.
#: note backward miss: The adjoint of each guess is simply its miss: a worse guess is pushed harder.
#: note end: Each weight now knows which way is uphill. In Descent, set Rate to 0.5 and press Descend:
#:   the first weight of W2 goes from 0.40 to 0.3589. Keep going, and watch the loss fall.
